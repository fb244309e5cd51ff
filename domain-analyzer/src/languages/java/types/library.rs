//! The classes of the JDK that are known by name.

/// Their meaning is built in.
const MODELLED: &[(&str, &str)] = &[
    (
        "java.lang",
        "Object String CharSequence Math StrictMath System Iterable StringBuilder \
         Boolean Byte Short Character Integer Long Float Double",
    ),
    ("java.math", "BigDecimal RoundingMode"),
    ("java.time", "LocalDate"),
    (
        "java.util",
        "Collection List ArrayList Set HashSet EnumSet Map HashMap Optional \
         Arrays Collections Objects",
    ),
    ("java.util.regex", "Pattern"),
    ("java.util.stream", "Stream IntStream LongStream DoubleStream"),
];

/// A test may have to name them, though no import spells them out.
const NAMED: &[(&str, &str)] = &[
    (
        "java.lang",
        "Void Enum ThreadLocal Cloneable Number Comparable Class Runnable Thread StringBuffer Appendable \
         Throwable Error AssertionError InternalError Exception RuntimeException \
         ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException \
         ClassCastException ClassNotFoundException CloneNotSupportedException \
         IllegalAccessException IllegalArgumentException IllegalStateException \
         IndexOutOfBoundsException InterruptedException NegativeArraySizeException \
         NullPointerException NumberFormatException OutOfMemoryError SecurityException \
         StringIndexOutOfBoundsException UnsupportedOperationException",
    ),
    ("java.io", "IOException EOFException FileNotFoundException UncheckedIOException"),
    ("java.util.concurrent.atomic", "AtomicBoolean AtomicInteger AtomicLong AtomicReference"),
    ("java.util.concurrent", "TimeUnit"),
    ("java.text", "ParseException"),
    ("java.time", "DateTimeException"),
    (
        "java.util",
        "NoSuchElementException EmptyStackException InputMismatchException Iterator LinkedList \
         Deque ArrayDeque Queue LinkedHashMap LinkedHashSet Locale Comparator",
    ),
];

pub fn is_modelled(qualified: &str) -> bool {
    is_listed(MODELLED, qualified)
}

pub fn known_class(qualified: &str) -> bool {
    is_modelled(qualified) || is_listed(NAMED, qualified)
}

fn is_listed(list: &[(&str, &str)], qualified: &str) -> bool {
    let (package, name) = qualified.rsplit_once('.').unwrap_or_default();
    list.iter().any(|(it, classes)| *it == package && classes.split(' ').any(|it| it == name))
}

/// The qualified name of a class that is known by this simple one.
pub fn known_as(simple: &str) -> Option<String> {
    let (package, _) =
        NAMED.iter().find(|(_, classes)| classes.split(' ').any(|it| it == simple))?;
    Some(format!("{package}.{simple}"))
}
