//! The signatures of the JDK's methods that `meaning` computes in a run.

use super::is_immutable;
use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::conversions::has_stand_in;
use crate::languages::java::lower::{Lowering, Typed, nodes};
use crate::languages::java::types::{Primitive, Ty};
use crate::model::*;

/// Classes, then `name(parameters)result` for each method. Of two overloads the narrower is first.
///
/// `S` is a text, `E` and `V` the type arguments, `this` the class, `A` an array like the first,
/// `C` a collection, and `_` anything.
const METHODS: &[(&str, &str)] = &[
    (
        "String CharSequence",
        "intern()S stripLeading()S stripTrailing()S codePointAt(int)int subSequence(int,int)S \
         codePointCount(int,int)int startsWith(S,int)boolean contentEquals(S)boolean \
         indexOf(int)int indexOf(int,int)int lastIndexOf(int)int lastIndexOf(int,int)int \
         lastIndexOf(S,int)int regionMatches(int,S,int,int)boolean compareToIgnoreCase(S)int \
         regionMatches(boolean,int,S,int,int)boolean replaceAll(S,S)S replaceFirst(S,S)S",
    ),
    (
        "StringBuilder StringBuffer",
        "setLength(int)void deleteCharAt(int)this delete(int,int)this setCharAt(int,char)void \
         insert(int,S)this insert(int,char)this reverse()this ensureCapacity(int)void \
         append(S,int,int)this append(A,int,int)this appendCodePoint(int)this",
    ),
    (
        "Appendable Writer StringWriter",
        "append(char)this append(S)this append(S,int,int)this write(S)void write(int)void \
         flush()void close()void",
    ),
    ("Reader StringReader InputStream ByteArrayInputStream", "read()int close()void"),
    (
        "Collection List ArrayList LinkedList Vector Stack Deque ArrayDeque Queue Set HashSet \
         LinkedHashSet Iterable",
        "size()int isEmpty()boolean contains(_)boolean add(_)boolean addAll(C)boolean \
         clear()void iterator()Iterator containsAll(C)boolean",
    ),
    (
        "List ArrayList LinkedList Vector Stack",
        "get(int)E add(int,_)void indexOf(_)int remove(int)E remove(_)boolean ensureCapacity(int)void",
    ),
    ("Set HashSet LinkedHashSet", "remove(_)boolean"),
    (
        "LinkedList Deque ArrayDeque Queue",
        "addFirst(_)void addLast(_)void push(_)void offer(_)boolean pop()E remove()E poll()E peek()E \
         removeFirst()E removeLast()E getFirst()E getLast()E pollFirst()E pollLast()E peekFirst()E \
         peekLast()E",
    ),
    ("Iterator", "hasNext()boolean next()E"),
    (
        "Map HashMap LinkedHashMap ConcurrentMap ConcurrentHashMap",
        "size()int isEmpty()boolean containsKey(_)boolean get(_)V put(_,_)V putIfAbsent(_,_)V \
         remove(_)V clear()void",
    ),
    ("Entry", "getKey()E getValue()V"),
    (
        "AtomicInteger",
        "get()int set(int)void incrementAndGet()int decrementAndGet()int getAndIncrement()int \
         addAndGet(int)int compareAndSet(int,int)boolean",
    ),
    (
        "AtomicLong",
        "get()long set(long)void incrementAndGet()long decrementAndGet()long getAndIncrement()long \
         addAndGet(long)long compareAndSet(long,long)boolean",
    ),
    ("AtomicBoolean", "get()boolean set(boolean)void compareAndSet(boolean,boolean)boolean"),
    ("AtomicReference", "get()E set(_)void compareAndSet(_,_)boolean"),
    ("Class", "getName()S getSimpleName()S isArray()boolean isPrimitive()boolean"),
    ("Date", "getTime()long"),
    ("Lock ReentrantLock", "lock()void unlock()void"),
    ("Runnable", "run()void"),
    ("Consumer", "accept(_)void"),
    ("Predicate", "test(_)boolean"),
    ("Supplier", "get()E"),
    ("Function", "apply(_)V"),
    ("Comparator", "compare(_,_)int"),
];

const FUNCTIONS: &[(&str, &str)] = &[
    (
        "Character",
        "isDigit(int)boolean isLetter(int)boolean isLetterOrDigit(int)boolean \
         isWhitespace(int)boolean isUpperCase(int)boolean isLowerCase(int)boolean \
         isAlphabetic(int)boolean isISOControl(int)boolean isHighSurrogate(int)boolean \
         isLowSurrogate(int)boolean isSurrogate(int)boolean charCount(int)int digit(int,int)int \
         codePointAt(S,int)int compare(int,int)int",
    ),
    ("Boolean", "compare(boolean,boolean)int"),
    (
        "System",
        "currentTimeMillis()long nanoTime()long lineSeparator()S getProperty(S)S getenv(S)S",
    ),
    ("Thread", "currentThread()this"),
    ("Locale TimeZone", "getDefault()this"),
    ("Charset", "defaultCharset()this"),
    ("Calendar", "getInstance()this"),
    ("Logger", "getLogger(S)this"),
    ("Byte Short", "compare(int,int)int"),
    ("Integer", "toString(int,int)S toBinaryString(int)S highestOneBit(int)int hashCode(int)int"),
    ("Long", "toHexString(long)S hashCode(long)int"),
    ("Float", "compare(float,float)int floatToIntBits(float)int floatToRawIntBits(float)int"),
    (
        "Double",
        "compare(double,double)int doubleToLongBits(double)long doubleToRawLongBits(double)long",
    ),
    ("Math", "pow(double,double)double signum(double)double"),
    ("Objects", "equals(_,_)boolean hashCode(_)int"),
    ("Arrays", "equals(A,A)boolean copyOfRange(A,int,int)A sort(A)void"),
];

impl Lowering<'_> {
    pub(super) fn listed_function(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        let (args, ty) = self.matching(FUNCTIONS, class, call)?;
        let name = format!("{}.{}", class.jdk_name(), call.name);
        let mut made = self.built_in(&name, None, args, ty, call);
        // What a class without a model does is not known.
        if let NodeKind::Call(it) = &mut made.node.kind
            && class.unboxed().is_none()
            && !class.is("Math")
        {
            it.effect = Effect::Any;
        }
        Some(made)
    }

    pub(super) fn listed_method(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        let (args, ty) = self.matching(METHODS, &receiver.ty, call)?;
        // The kinds of two values tell most overloads apart, but not an index from an item.
        let takes_item = call.name == "remove" && call.args.iter().any(|it| !fits(&it.ty, "int"));
        if takes_item && call.args.iter().any(|it| it.ty == Ty::Unknown) {
            return None;
        }
        let name = if takes_item { "remove item" } else { call.name };
        Some(self.built_in(name, Some(receiver), args, ty, call))
    }

    /// Those that every object has.
    pub(in super::super) fn object_method(
        &self,
        receiver: &Node,
        call: &Invocation,
    ) -> Option<Typed> {
        let ty = match (call.name, call.args.as_slice()) {
            ("equals", [other]) if !has_stand_in(&other.ty) => Ty::BOOLEAN,
            ("hashCode", []) => Ty::INT,
            ("toString", []) => Ty::string(),
            ("getClass", []) => Ty::library("java.lang.Class", &[]),
            _ => return None,
        };
        let receiver = Typed::new(receiver.clone(), Ty::Unknown);
        Some(self.built_in(call.name, Some(&receiver), nodes(&call.args), ty, call))
    }

    pub(super) fn built_in(
        &self,
        name: &str,
        receiver: Option<&Typed>,
        args: Vec<Node>,
        ty: Ty,
        call: &Invocation,
    ) -> Typed {
        let is_pure = receiver.into_iter().chain(&call.args).all(|it| is_immutable(&it.ty));
        let made = Call {
            receiver: receiver.map(|it| it.node.clone()),
            args,
            is_built_in: true,
            effect: if is_pure { Effect::MayFail } else { Effect::Any },
            result: self.model(&ty),
            ..Call::to(name)
        };
        Typed::new(Node::call(call.span, made), ty)
    }

    /// The converted arguments and the result of the first signature that fits.
    fn matching(
        &mut self,
        table: &[(&str, &str)],
        class: &Ty,
        call: &Invocation,
    ) -> Option<(Vec<Node>, Ty)> {
        let own = table.iter().filter(|(classes, _)| classes.split(' ').any(|it| class.is(it)));
        let mut types = [class.argument(0), class.argument(1)]
            .into_iter()
            .chain(call.args.iter().map(|it| it.ty.clone()));
        let mut signatures = own
            .flat_map(|it| it.1.split(' '))
            .filter_map(|it| it.strip_prefix(call.name)?.strip_prefix('(')?.split_once(')'));
        let (params, result) = signatures.find(|(params, _)| {
            let params = params.split_terminator(',');
            params.clone().count() == call.args.len()
                && params.zip(&call.args).all(|(param, it)| fits(&it.ty, param))
        })?;
        if types.any(|it| has_stand_in(&it)) {
            return None;
        }
        let argument = |(param, it): (&str, &Typed)| match Primitive::of_keyword(param) {
            Some(primitive) => self.convert(it.clone(), &Ty::Primitive(primitive)),
            None => it.node.clone(),
        };
        let args = params.split(',').zip(&call.args).map(argument).collect();
        Some((
            args,
            match result {
                "S" => Ty::string(),
                "E" => class.argument(0),
                "V" => class.argument(1),
                "A" => call.args[0].ty.clone(),
                "this" => class.clone(),
                "Iterator" => Ty::library("java.util.Iterator", &[class.argument(0)]),
                keyword => Primitive::of_keyword(keyword).map_or(Ty::Void, Ty::Primitive),
            },
        ))
    }
}

fn fits(ty: &Ty, param: &str) -> bool {
    match (param, Primitive::of_keyword(param)) {
        (_, Some(primitive)) => matches!(ty, Ty::Primitive(it) if it.widens_to(primitive)),
        ("S", _) => ty.is_text(),
        ("A", _) => matches!(ty, Ty::Array(_)),
        ("C", _) => ty.shape().is_some(),
        _ => true,
    }
}
