//! The properties that mean something to the reader.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Key {
    #[default]
    Other,
    /// Only for showing: costs, places in the schedule, and Java identity hashes.
    Remark,
    Position,
    SourceFile,
    SourceLine,
    /// The method that a frame state is in.
    Code,
    Stamp,
    Category,
    BlockFrequency,
    /// An enum constant that tells conversions apart, but an identity hash on a comparison.
    Operation,
    Value,
    RawValue,
    /// What an object constant says of itself.
    Description,
    Profile,
    TrueProbability,
    ExceptionProbability,
    Cases,
    CaseSuccessors,
    CaseProbabilities,
    LoopFrequency,
    EndIndex,
    /// What a node acts on. Of several, the one of lowest rank is shown.
    Subject(u8),
    /// Of a graph: the nest of phases that dumped it.
    Scope,
    /// Of a graph or group: the compiler's name for the graph object.
    Graph,
}

const SUBJECTS: [&str; 16] = [
    "field",
    "targetMethod",
    "descriptorName",
    "location",
    "reason",
    "instanceClass",
    "elementType",
    "componentType",
    "checkedStamp",
    "piStamp",
    "exceptionKind",
    "type",
    "label",
    "index",
    "register",
    "locationIdentity",
];

impl Key {
    pub fn of(name: &str) -> Key {
        match name {
            "nodeCostCycles"
            | "nodeCostSize"
            | "NodeCost-Cycles"
            | "NodeCost-Size"
            | "nodeToBlock"
            | "node-to-block"
            | "probability-exception"
            | "getOp"
            | "getReverseOp"
            | "id"
            | "valueDescription"
            | "shortCircuitProbability"
            | "profile"
            | "loopPhiProxy"
            | "inputAlwaysPositive"
            | "nodeInsertionPosition"
            | "nodeCreationPosition" => Key::Remark,
            "nodeSourcePosition" => Key::Position,
            "sourceFile" => Key::SourceFile,
            "sourceLine" => Key::SourceLine,
            "code" => Key::Code,
            "stamp" => Key::Stamp,
            "category" => Key::Category,
            "relativeFrequency" | "probability" => Key::BlockFrequency,
            "op" => Key::Operation,
            "value" => Key::Value,
            "rawvalue" => Key::RawValue,
            "toString" => Key::Description,
            "profileData" => Key::Profile,
            "trueSuccessorProbability" => Key::TrueProbability,
            "exceptionProbability" => Key::ExceptionProbability,
            "keys" => Key::Cases,
            "keySuccessors" => Key::CaseSuccessors,
            "keyProbabilities" => Key::CaseProbabilities,
            "loopFrequency" | "localLoopFrequency" => Key::LoopFrequency,
            "endIndex" => Key::EndIndex,
            "scope" => Key::Scope,
            "graph" => Key::Graph,
            _ => {
                SUBJECTS.iter().position(|&subject| subject == name).map_or(Key::Other, |rank| Key::Subject(rank as u8))
            }
        }
    }

    /// Whether no number depends on the property.
    #[inline]
    pub fn is_only_shown(self) -> bool {
        matches!(self, Key::Remark | Key::Position | Key::SourceFile | Key::SourceLine | Key::Code)
    }
}
