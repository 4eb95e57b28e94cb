//! Writes BGV, for what no fixture has.

#[derive(Clone)]
pub enum Value {
    Text(String),
    Int(i32),
    Double(f64),
    Ints(Vec<i32>),
    /// A source position under so many calls, each on the line of its depth.
    Stack(u32),
}

#[derive(Clone, Default)]
pub struct Node {
    id: i32,
    class: String,
    properties: Vec<(String, Value)>,
    /// Names, input types and ids.
    inputs: Vec<(&'static str, &'static str, Vec<i32>)>,
    successors: Vec<(&'static str, Vec<i32>)>,
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

impl Node {
    pub fn new(id: i32, class: &str) -> Self {
        Node { id, class: format!("jdk.graal.compiler.nodes.{class}"), ..Node::default() }
    }

    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.properties.push((name.into(), value));
        self
    }

    /// A name that ends in `s` is a list.
    pub fn input(mut self, name: &'static str, input_type: &'static str, ids: &[i32]) -> Self {
        self.inputs.push((name, input_type, ids.into()));
        self
    }

    pub fn to(mut self, name: &'static str, ids: &[i32]) -> Self {
        self.successors.push((name, ids.into()));
        self
    }
}

/// Defines each object anew, with one of a few ids, as happens once the pool is full.
pub struct Encoder {
    pub bytes: Vec<u8>,
    next_id: u16,
}

impl Encoder {
    pub fn new(major: u8) -> Self {
        let mut encoder = Encoder { bytes: vec![b'B', b'I', b'G', b'V', major, 0], next_id: 0 };
        if major >= 7 {
            encoder.bytes.push(3);
            encoder.properties(&[("vm.uuid".into(), text("1"))]);
        }
        encoder
    }

    pub fn begin_group(&mut self, name: &str, graph: &str) -> &mut Self {
        self.bytes.push(0);
        self.string_object(name);
        self.bytes.extend([5, 5]);
        self.int(-1);
        self.properties(&[("graph".into(), text(graph))]);
        self
    }

    pub fn end_group(&mut self) -> &mut Self {
        self.bytes.push(2);
        self
    }

    /// `title` has one `%s`, for `argument`.
    pub fn graph(&mut self, title: &str, argument: &str, object: &str, nodes: &[Node]) -> &mut Self {
        self.bytes.push(1);
        self.int(0);
        self.string(title);
        self.int(1);
        self.value(&text(argument));
        self.properties(&[("graph".into(), text(object))]);
        self.int(nodes.len() as i32);
        nodes.iter().for_each(|node| self.node(node));
        self.int(0);
        self
    }

    fn node(&mut self, node: &Node) {
        self.int(node.id);
        self.define(6);
        self.class(&node.class, None);
        self.string("");
        self.short(node.inputs.len());
        for (name, input_type, _) in &node.inputs {
            self.port(name);
            self.define(2);
            self.class("jdk.graal.compiler.nodeinfo.InputType", Some(input_type));
            self.int(0);
        }
        self.short(node.successors.len());
        node.successors.iter().for_each(|(name, _)| self.port(name));
        self.bytes.push(0);
        self.properties(&node.properties);
        let inputs = node.inputs.iter().map(|(name, _, ids)| (name, ids));
        for (name, ids) in inputs.chain(node.successors.iter().map(|(name, ids)| (name, ids))) {
            if name.ends_with('s') {
                self.short(ids.len());
            }
            ids.iter().for_each(|&id| self.int(id));
        }
    }

    fn port(&mut self, name: &str) {
        self.bytes.push(name.ends_with('s').into());
        self.string_object(name);
    }

    fn class(&mut self, name: &str, only_constant: Option<&str>) {
        self.define(3);
        self.string(name);
        self.bytes.push(only_constant.is_some().into());
        if let Some(constant) = only_constant {
            self.int(1);
            self.string_object(constant);
        }
    }

    fn properties(&mut self, properties: &[(String, Value)]) {
        self.short(properties.len().min(0xffff));
        if properties.len() >= 0xffff {
            self.int(properties.len() as i32);
        }
        for (name, value) in properties {
            self.string_object(name);
            self.value(value);
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Text(text) => {
                self.bytes.push(0);
                self.string_object(text);
            }
            Value::Int(number) => {
                self.bytes.push(1);
                self.int(*number);
            }
            Value::Double(number) => {
                self.bytes.push(3);
                self.bytes.extend(number.to_be_bytes());
            }
            Value::Ints(numbers) => {
                self.bytes.extend([7, 1]);
                self.int(numbers.len() as i32);
                numbers.iter().for_each(|&number| self.int(number));
            }
            Value::Stack(depth) => {
                self.bytes.push(0);
                (1..=*depth).rev().for_each(|line| self.frame(line));
                self.bytes.push(5);
            }
        }
    }

    fn frame(&mut self, line: u32) {
        self.define(9);
        self.define(4);
        self.class("demo.Deep", None);
        self.string_object("call");
        self.define(8);
        self.short(1);
        self.string_object("[Ljava/lang/String;");
        self.string_object("V");
        [0, -1, 7].into_iter().for_each(|number| self.int(number));
        for (file, language) in [("Deep.java", "Java"), ("inner.rb", "ruby"), ("outer.rb", "ruby")] {
            self.string_object(file);
            self.string(language);
            [line as i32, -1, -1].into_iter().for_each(|number| self.int(number));
        }
        self.bytes.push(5);
    }

    fn define(&mut self, tag: u8) {
        self.next_id = (self.next_id + 1) % 7;
        self.bytes.push(0);
        self.short(self.next_id.into());
        self.bytes.push(tag);
    }

    fn string_object(&mut self, text: &str) {
        self.define(1);
        self.string(text);
    }

    fn string(&mut self, text: &str) {
        self.int(text.len() as i32);
        self.bytes.extend(text.as_bytes());
    }

    fn short(&mut self, number: usize) {
        self.bytes.extend((number as u16).to_be_bytes());
    }

    fn int(&mut self, number: i32) {
        self.bytes.extend(number.to_be_bytes());
    }
}
