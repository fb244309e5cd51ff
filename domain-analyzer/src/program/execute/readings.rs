//! A getter that is compared twice, as in `t.getHour() < 9 && t.getHour() > 17`, gives the same
//! both times if nothing else ran in between. Whoever wrote the two bounds relies on that.

use super::Executor;
use super::state::State;
use crate::model::*;

/// Words of calls that give something new each time: they draw, consume, count or tell the time.
const RESTLESS: &str = "acquire add advance append await bump call choice clock consume decode \
    decrement dequeue draw eat elapsed exec fetch fill flip gauss gen generate getc getch \
    getchar getline getrandbits increment input insert millis monotonic nano nanos new next now \
    nowait perf poll pop pull push put rand randint random randrange read readline receive recv \
    remove rnd rng roll run sample scan seek send shift since skip step take tick time try \
    uniform until update wait write yield";

/// `get()` and `getInt()` move a buffer on, `u8()` a decoder, and `getAsInt()` a supplier.
const UNITS: &str = "get as byte char double float int long short uint varint uvarint u i f le be";

/// Whether code looks as if it only asks for a value.
pub fn is_reading(code: &str) -> bool {
    let among = |list: &str, word: &String| list.split(' ').any(|it| it == word);
    let callees = code.split_inclusive('(').filter_map(|it| it.strip_suffix('('));
    let is_restless = |callee: &str| {
        let (owner, name) = callee.rsplit_once('.').unwrap_or(("", callee));
        let (owner, name) = (words(owner), words(name));
        let takes_a_unit = code.contains(&format!("{callee}()"))
            && name.first().is_some_and(|it| it != "as")
            && name.iter().all(|it| among(UNITS, it));
        let is_random =
            owner.iter().any(|it| it.starts_with("rand") || it == "rng" || it == "prng");
        is_random || takes_a_unit || name.iter().any(|it| among(RESTLESS, it))
    };
    let changes = ["=", "++", "--", "<-", "&", "await", "!("].iter().any(|it| code.contains(it));
    code.contains('(') && !changes && !callees.into_iter().any(is_restless)
}

/// `getHour` and `get_hour` are both "get" and "hour".
fn words(name: &str) -> Vec<String> {
    let spaced = name.chars().flat_map(|it| [it.is_uppercase().then_some(' '), Some(it)]);
    let spaced = spaced.flatten().collect::<String>().to_lowercase();
    spaced
        .split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

impl Executor<'_> {
    pub(super) fn operands(
        &mut self,
        op: &Op,
        parts: &[Node],
        state: &mut State,
    ) -> Option<Vec<Expr>> {
        match (op, parts) {
            // The parts of a desugared comparison may share their text, and differ in value.
            (Op::Compare(cmp), [left, right])
                if cmp.is_ordering() && left.span.end <= right.span.start =>
            {
                parts.iter().map(|side| self.reading(side, state)).collect()
            }
            _ => self.values(parts, state),
        }
    }

    fn reading(&mut self, node: &Node, state: &mut State) -> Option<Expr> {
        let text = self.frame.program.text.clone();
        let code = node.span.of(&text);
        if node.value().is_some() || !is_reading(code) {
            return self.value(node, state);
        }
        let (earlier, first_new) = (std::mem::take(&mut state.readings), self.flow.inputs.len());
        let value = self.value(node, state)?;
        state.readings = earlier;
        if let Some((_, first)) = state.readings.iter().find(|(it, _)| **it == *code) {
            return Some(first.clone());
        }
        if value.parts().filter_map(Expr::as_input).any(|it| it >= first_new) {
            state.readings.push((code.into(), value.clone()));
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::is_reading;

    #[test]
    fn getters_are_told_from_calls_that_move_on() {
        for code in ["t.getHour()", "r.status().as_u16()", "counts.get(key)", "len(name.trim())"] {
            assert!(is_reading(code), "{code}");
        }
        for code in [
            "q.get_nowait()",
            "prng.int32(0, 9)",
            "in.read()",
            "rand.Intn(9)",
            "buffer.getInt()",
            "dice.getAsInt()",
            "f(i++)",
            "b.get_u8()",
            "n",
        ] {
            assert!(!is_reading(code), "{code}");
        }
    }
}
