//! Iterators in a run.
//!
//! A generator is run to its end at once. That gives the same as running it bit by bit, provided
//! that it changes nothing that was there, and nothing changes what it has read. Pins see to both.

use super::{Frame, Machine, Stop};
use crate::model::*;
use crate::program::{Part, walk, walk_node};

impl Machine<'_> {
    /// An iterator over what some code yields, which reads no objects but those in `inputs`.
    pub(super) fn generate(
        &mut self,
        inputs: &[Value],
        name: &str,
        run: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<Value, Stop> {
        let mut read = self.heap.reach(inputs);
        self.step(read.len() + self.heap.pins() / 8)?;
        read.retain(|_, it| self.heap.contents(it).field(Value::POSITION).is_none());
        let outer = (std::mem::take(&mut self.yielded), self.generating);
        self.generating = Some(self.heap.pin(None, read));
        let outcome = run(self);
        let items = std::mem::replace(&mut self.yielded, outer.0);
        if let Some(pin) = std::mem::replace(&mut self.generating, outer.1) {
            self.heap.pinned(pin).clear();
        }
        match outcome {
            Ok(()) => {}
            Err(stuck @ Stop::Stuck(_)) => return Err(stuck),
            // The real error comes later, if at all.
            Err(_) => return Err(Stop::Stuck(name.into())),
        }
        let (read, iterator) =
            (self.heap.reach(&[inputs, &items].concat()), Value::iterator(items));
        self.heap.pin(Some(iterator.clone()), read);
        Ok(iterator)
    }

    pub(super) fn give(&mut self, items: &[Value]) -> Result<(), Stop> {
        if let Some(pin) = self.generating {
            let given = self.heap.reach(items);
            self.step(given.len())?;
            self.heap.pinned(pin).extend(given);
        }
        self.yielded.extend(items.iter().cloned());
        self.step(self.yielded.len() / 16)
    }

    /// A generator expression, from the loops that gather its items.
    pub(super) fn lazily(&mut self, gathering: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        let read: Vec<LocalId> = walk_node(gathering).flat_map(locals_of).collect();
        let inputs = read.iter().filter_map(|it| frame.locals[*it].clone());
        let inputs = Vec::from_iter(inputs.chain(frame.outer.clone()));
        let name = super::super::one_line(gathering.span.of(&frame.program.text));
        let iterator = self.generate(&inputs, &name, |machine| {
            let list = machine.value(gathering, frame)?;
            let items = machine.heap.contents(&list).items(MAX_ITEMS);
            machine.give(&items.ok_or_else(|| frame.stuck(gathering.span))?)
        })?;
        // What the first loop goes through is settled at once, and its own variables are private.
        let NodeKind::Block(statements, _) = &gathering.kind else { return Ok(iterator) };
        let Some(StmtKind::Each { body, .. }) = statements.last().map(|it| &it.kind) else {
            return Ok(iterator);
        };
        let own: Vec<LocalId> = walk(statements).filter_map(local_set_by).collect();
        let late = walk(body).flat_map(locals_of).filter(|it| !own.contains(it));
        frame.read_ahead.extend(late.map(|local| (local, iterator.clone())));
        Ok(iterator)
    }

    /// An iterator, for an object whose items the language must be asked for.
    pub(super) fn iterator(&mut self, whole: &Value, frame: &Frame) -> Result<Option<Value>, Stop> {
        if !is_object(whole) || !frame.program.dialect.has_open_objects() {
            return Ok(None);
        }
        self.ask(Call::ITERATOR, std::slice::from_ref(whole), frame)
    }

    pub(super) fn next_item(
        &mut self,
        iterator: &Value,
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let next = self.ask(Call::NEXT, std::slice::from_ref(iterator), frame)?;
        let items = next.and_then(|it| self.heap.contents(&it).items(1));
        items.map(|mut it| it.pop()).ok_or_else(|| Stop::Stuck("an iterator".into()))
    }

    /// The list of an object's items. Any other value stays as it is.
    pub(super) fn drained(&mut self, whole: &Value, frame: &Frame) -> Result<Value, Stop> {
        let Some(iterator) = self.iterator(whole, frame)? else { return Ok(whole.clone()) };
        let mut items = Vec::new();
        while let Some(item) = self.next_item(&iterator, frame)? {
            items.push(item);
        }
        Ok(Value::list(items))
    }

    pub(super) fn ask(
        &mut self,
        question: &str,
        operands: &[Value],
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        self.consult(Need::Call(&Call::asking(question)), operands, frame)
    }
}

fn is_object(value: &Value) -> bool {
    value.class().is_some() || matches!(value, Value::Named(_))
}

fn locals_of(part: Part) -> Vec<LocalId> {
    let Part::Node(node) = part else { return Vec::new() };
    match &node.kind {
        NodeKind::Local(local) => vec![*local],
        NodeKind::Call(call) => {
            call.callee.iter().flat_map(walk_node).flat_map(locals_of).collect()
        }
        _ => Vec::new(),
    }
}

fn local_set_by(part: Part) -> Option<LocalId> {
    let Part::Stmt(statement) = part else { return None };
    match &statement.kind {
        StmtKind::Assign(target, _) => Some(target.local),
        StmtKind::Each { item, .. } => Some(*item),
        _ => None,
    }
}
