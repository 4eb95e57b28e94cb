//! The plain text of a label.

/// The lines that Graphviz would show. A record's fields each get a line; `name` is what `\N` stands for.
pub fn plain(label: &str, is_html: bool, is_record: bool, name: &str) -> String {
    let text = if is_html { without_tags(label) } else { unescape(label, is_record, name) };
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", " "), ("&amp;", "&")];
    let text =
        if text.contains('&') { entities.iter().fold(text, |text, (from, to)| text.replace(from, to)) } else { text };
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn unescape(label: &str, is_record: bool, name: &str) -> String {
    let (mut text, mut characters, mut name) = (String::new(), label.chars(), Some(name));
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('n' | 'l' | 'r') => text.push('\n'),
                // Once is enough, and a long name many times over would be far larger than the file.
                Some('N') => text.extend(name.take()),
                other => text.extend(other),
            },
            '{' | '}' | '|' if is_record => text.push('\n'),
            '<' if is_record => drop(characters.find(|&character| character == '>')),
            _ => text.push(character),
        }
    }
    text
}

fn without_tags(html: &str) -> String {
    let mut parts = html.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (tag, content) in parts.filter_map(|part| part.split_once('>')) {
        match &*tag.split_whitespace().next().unwrap_or_default().to_ascii_lowercase() {
            "br" | "br/" | "/tr" => text.push('\n'),
            "/td" => text.push(' '),
            _ => {}
        }
        text.push_str(content);
    }
    text
}
