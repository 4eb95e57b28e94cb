//! What Graal's node classes and their edges mean. Rules key on simple names, since packages get renamed.

use irscope_ir::{EdgeKind, Flags, Op, Predicate};

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Input(EdgeKind),
    /// The ends that flow into a merge.
    Ends,
    Successor,
}

impl Usage {
    /// The usage of an input, from its name and Graal's `InputType`.
    pub fn of_input(name: &str, input_type: &str) -> Usage {
        Usage::Input(match (input_type, name) {
            ("Association", "ends") => return Usage::Ends,
            ("State", _) => EdgeKind::State,
            ("Memory", _) | (_, "memoryMap") => EdgeKind::Effect,
            (_, "address") => EdgeKind::Value,
            ("Association" | "Guard" | "Anchor", _) => EdgeKind::Association,
            _ => EdgeKind::Value,
        })
    }
}

/// The classes that need more than marks.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Start,
    Merge,
    LoopEnd,
    Constant,
    LogicConstant,
    /// A condition, whose stamp says `void`.
    Logic,
}

#[derive(Clone, Copy)]
pub struct Rule {
    pub role: Role,
    pub op: Op,
    pub flags: Flags,
    /// Takes the place of the dump's template.
    pub title: Option<&'static str>,
}

const PURE: Flags = Flags::empty();
const COMMUTES: Flags = Flags::COMMUTATIVE;
const FIXED: Flags = Flags::OPAQUE.union(Flags::CONTROL);
const MARKER: Flags = FIXED.union(Flags::BOOKKEEPING);
const ACCESS: Flags = Flags::OPAQUE.union(Flags::MEMORY);

impl Rule {
    pub const UNKNOWN: Rule = Rule::new(Op::Other, Flags::OPAQUE);

    const fn new(op: Op, flags: Flags) -> Rule {
        Rule { role: Role::Plain, op, flags, title: None }
    }

    fn titled(self, title: &'static str) -> Rule {
        Rule { title: Some(title), ..self }
    }

    fn playing(self, role: Role) -> Rule {
        Rule { role, ..self }
    }

    /// The rule for a class, named without its final `Node`.
    pub fn of(stem: &str) -> Rule {
        let logic = || Self::logic(stem).map(|rule| rule.playing(Role::Logic));
        Self::arithmetic(stem).or_else(logic).or_else(|| Self::control(stem)).unwrap_or_else(|| Self::other(stem))
    }

    fn arithmetic(stem: &str) -> Option<Rule> {
        let pure = Rule::new(Op::Other, PURE);
        Some(match stem {
            "Add" => Rule::new(Op::Add, COMMUTES).titled("{i#x} + {i#y}"),
            "Sub" => Rule::new(Op::Subtract, PURE).titled("{i#x} - {i#y}"),
            "Mul" => Rule::new(Op::Multiply, COMMUTES).titled("{i#x} * {i#y}"),
            "IntegerAddExact" | "IntegerAddExactSplit" => Rule::new(Op::Add, COMMUTES).titled("exact {i#x} + {i#y}"),
            "IntegerSubExact" | "IntegerSubExactSplit" => Rule::new(Op::Subtract, PURE).titled("exact {i#x} - {i#y}"),
            "IntegerMulExact" | "IntegerMulExactSplit" => {
                Rule::new(Op::Multiply, COMMUTES).titled("exact {i#x} * {i#y}")
            }
            "Negate" | "IntegerNegExact" | "IntegerNegExactSplit" => Rule::new(Op::Negate, PURE).titled("-{i#value}"),
            "And" => Rule::new(Op::And, COMMUTES).titled("{i#x} & {i#y}"),
            "Or" => Rule::new(Op::Or, COMMUTES).titled("{i#x} | {i#y}"),
            "Xor" => Rule::new(Op::Xor, COMMUTES).titled("{i#x} ^ {i#y}"),
            "LeftShift" => Rule::new(Op::ShiftLeft, PURE).titled("{i#x} << {i#y}"),
            "RightShift" => pure.titled("{i#x} >> {i#y}"),
            "UnsignedRightShift" => pure.titled("{i#x} >>> {i#y}"),
            "Not" => pure.titled("~{i#value}"),
            "FloatDiv" | "SignedFloatingIntegerDiv" => pure.titled("{i#x} / {i#y}"),
            "Rem" | "SignedFloatingIntegerRem" => pure.titled("{i#x} % {i#y}"),
            "SignedDiv" => Rule::UNKNOWN.titled("{i#x} / {i#y}"),
            "SignedRem" => Rule::UNKNOWN.titled("{i#x} % {i#y}"),
            "SignExtend" => Rule::new(Op::SignExtend, PURE).titled("SignExtend to i{p#resultBits}"),
            "ZeroExtend" => Rule::new(Op::ZeroExtend, PURE).titled("ZeroExtend to i{p#resultBits}"),
            "Narrow" => Rule::new(Op::Truncate, PURE).titled("Narrow to i{p#resultBits}"),
            "FloatConvert" => pure.titled("Convert {p#op}"),
            "Conditional" => pure.titled("{i#condition} ? {i#trueValue} : {i#falseValue}"),
            "OffsetAddress" => pure.titled("Address {i#base} + {i#offset}"),
            "Min" | "Max" | "UnsignedMin" | "UnsignedMax" | "IntegerMulHigh" | "UnsignedMulHigh" => {
                Rule::new(Op::Other, COMMUTES)
            }
            "Abs"
            | "Sqrt"
            | "Signum"
            | "CopySign"
            | "Round"
            | "FusedMultiplyAdd"
            | "Reinterpret"
            | "BitCount"
            | "ReverseBytes"
            | "ReverseBits"
            | "CountLeadingZeros"
            | "CountTrailingZeros"
            | "BitScanForward"
            | "BitScanReverse"
            | "CompressBits"
            | "ExpandBits"
            | "UnaryMathIntrinsic"
            | "BinaryMathIntrinsic"
            | "NormalizeCompare"
            | "IntegerNormalizeCompare"
            | "FloatNormalizeCompare"
            | "AnyExtend"
            | "AMD64Address"
            | "AArch64Address"
            | "IndexAddress"
            | "HotSpotCompression"
            | "SubstrateCompression"
            | "LoadHub"
            | "LoadHubOrNull"
            | "GetClass"
            | "HubGetClass"
            | "ClassGetHub" => pure,
            _ => return None,
        })
    }

    fn logic(stem: &str) -> Option<Rule> {
        let pure = Rule::new(Op::Other, PURE);
        Some(match stem {
            "IntegerEquals" | "FloatEquals" | "ObjectEquals" | "PointerEquals" => {
                Rule::new(Op::Compare(Predicate::Equal), COMMUTES).titled("{i#x} == {i#y}")
            }
            "IntegerLessThan" | "FloatLessThan" => {
                Rule::new(Op::Compare(Predicate::Less), PURE).titled("{i#x} < {i#y}")
            }
            "IntegerBelow" => Rule::new(Op::Compare(Predicate::Below), PURE).titled("unsigned {i#x} < {i#y}"),
            "IntegerTest" => Rule::new(Op::Other, COMMUTES).titled("({i#x} & {i#y}) == 0"),
            "LogicNegation" => Rule::new(Op::Not, PURE).titled("!{i#value}"),
            "IsNull" => pure.titled("{i#value} == null"),
            "InstanceOf" => pure.titled("{i#value} instanceof {p#checkedStamp}"),
            "IntegerAddExactOverflow" | "IntegerMulExactOverflow" => Rule::new(Op::Other, COMMUTES),
            "IntegerSubExactOverflow"
            | "IntegerNegExactOverflow"
            | "ShortCircuitOr"
            | "InstanceOfDynamic"
            | "ClassIsAssignableFrom"
            | "ObjectIsArray"
            | "ClassIsArray" => pure,
            _ => return None,
        })
    }

    fn control(stem: &str) -> Option<Rule> {
        Some(match stem {
            "Start" | "OSRStart" | "StubStart" => Rule::new(Op::Other, FIXED).playing(Role::Start),
            "Begin" | "KillingBegin" | "MultiKillingBegin" | "End" | "LoopExit" => Rule::new(Op::Other, MARKER),
            "LoopEnd" => Rule::new(Op::Other, MARKER).playing(Role::LoopEnd),
            "If" => Rule::new(Op::Branch, FIXED),
            "Return" => Rule::new(Op::Return, FIXED),
            "Deoptimize"
            | "DynamicDeoptimize"
            | "DeoptimizeCaller"
            | "Unwind"
            | "DeadEnd"
            | "LoweredDeadEnd"
            | "UnreachableControlSink" => Rule::new(Op::Trap, FIXED),
            "Invoke" | "InvokeWithException" => Rule::new(Op::Call, FIXED).titled("Invoke {p#targetMethod}"),
            "ForeignCall" | "ForeignCallWithException" => Rule::new(Op::Call, FIXED),
            "FixedValueAnchor" => Rule::new(Op::Copy, MARKER),
            "FixedGuard" | "Guard" => Rule::UNKNOWN.titled("Guard {p#negated}{i#condition} else {p#reason}"),
            "BytecodeException" => Rule::UNKNOWN.titled("Exception {p#exceptionKind}"),
            _ => return None,
        })
    }

    fn other(stem: &str) -> Rule {
        let (access, copy) = (Rule::new(Op::Other, ACCESS), Rule::new(Op::Copy, Flags::BOOKKEEPING));
        match stem {
            "Constant" => Rule::UNKNOWN.playing(Role::Constant),
            "LogicConstant" => Rule::UNKNOWN.playing(Role::LogicConstant),
            "Parameter" => Rule::new(Op::Parameter, Flags::OPAQUE).titled("Parameter {p#index}"),
            "OSRLocal" => Rule::new(Op::Parameter, Flags::OPAQUE),
            "ValuePhi" => Rule::new(Op::Phi, PURE).titled("Phi({i#values})"),
            "GuardPhi" => Rule::new(Op::Phi, Flags::BOOKKEEPING).titled("GuardPhi"),
            // Locations are told apart only by their text, which two of them may share.
            "MemoryPhi" => Rule::new(Op::Phi, ACCESS).titled("MemoryPhi {p#locationIdentity}"),
            "MemoryProxy" | "GuardProxy" => Rule::new(Op::Other, Flags::OPAQUE | Flags::BOOKKEEPING),
            "Pi" | "PiArray" => copy.titled("Pi {p#piStamp}"),
            "ValueProxy" | "EntryProxy" | "GuardedValue" => copy,
            "Opaque" | "OpaqueValue" => Rule::new(Op::Copy, Flags::OPAQUE),
            "FrameState" => Rule::new(Op::Other, Flags::OPAQUE | Flags::STATE).titled("State {p#code} @{p#bci}"),
            "VirtualObjectState" | "MaterializedObjectState" => Rule::new(Op::Other, Flags::OPAQUE | Flags::STATE),
            "LoadIndexed" => access.titled("Load {i#array}[{i#index}]"),
            "StoreIndexed" => access.titled("Store {i#array}[{i#index}] = {i#value}"),
            "ArrayLength" => access.titled("{i#array}.length"),
            "LoadField" | "StoreField" | "RawLoad" | "RawStore" | "GuardedUnsafeLoad" | "Membar" => access,
            "NewArray" => Rule::UNKNOWN.titled("New {p#elementType}[{i#length}]"),
            _ if stem.ends_with("CallTarget") => Rule::UNKNOWN.titled("CallTarget {p#targetMethod}"),
            _ => Rule::UNKNOWN,
        }
    }
}
