//! Makes one warning of many that are alike.

/// Warnings of any further kinds are only counted.
const MOST_KINDS: usize = 20;

/// The warnings of one file.
#[derive(Default)]
pub struct Warnings {
    kinds: Vec<Kind>,
    others: usize,
}

struct Kind {
    wording: String,
    first: String,
    more: usize,
}

impl Warnings {
    pub fn add(&mut self, message: String) {
        let wording = wording(&message);
        match self.kinds.iter().position(|kind| kind.wording == wording) {
            Some(known) => self.kinds[known].more += 1,
            None if self.kinds.len() == MOST_KINDS => self.others += 1,
            None => self.kinds.push(Kind { wording, first: message, more: 0 }),
        }
    }

    /// The first of each kind, with how many more there are.
    pub fn folded(self) -> impl Iterator<Item = String> {
        let fold =
            |Kind { first, more, .. }| if more == 0 { first } else { format!("{first} (and {more} more like it)") };
        let others = (self.others > 0).then(|| format!("there are {} more warnings, of other kinds", self.others));
        self.kinds.into_iter().map(fold).chain(others)
    }
}

/// What like warnings share. A warning names its subject, then its place, and then its cause; so this is what follows
/// the place, without numbers and without what stands in quotes or brackets.
fn wording(message: &str) -> String {
    let place = [" at line ", " at byte "].iter().filter_map(|words| message.find(words)).min();
    let (mut depth, mut is_quoted) = (0_usize, false);
    let is_wording = |&sign: &char| {
        match sign {
            '`' | '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted && sign.is_alphabetic()
    };
    message[place.unwrap_or(0)..].chars().filter(is_wording).collect()
}
