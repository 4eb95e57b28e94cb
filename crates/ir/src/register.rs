//! The registers that machine instructions define and use.

use serde::{Deserialize, Serialize};

use crate::ids::RegisterId;
use crate::strings::Sym;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Register {
    pub name: Sym,
    /// Such as `gr32`. May be empty.
    pub class: Sym,
    pub kind: RegisterKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RegisterKind {
    /// Its name is only a number, so another name is no change.
    #[default]
    Virtual,
    Physical,
    /// Where a value is spilled to.
    StackSlot,
}

/// A node's definition or use of a register. It makes no edge: a reader adds the inputs that it can prove.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegisterOperand {
    pub register: RegisterId,
    /// Empty if it is the whole register.
    pub subregister: Sym,
    pub is_definition: bool,
    /// The instruction does not spell it out, as with a flags register.
    pub is_implicit: bool,
}
