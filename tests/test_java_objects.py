"""Cases for Java objects that are more than their constructor's arguments pass under JUnit."""

from junit import run_tests

CLASSES = {
    "Account": """
        public abstract class Account {
            private final int limit;
            protected int fees = 2;
            protected Account(int limit) { this.limit = limit * 100; }
            public int getFees() { return fees; }
            abstract int rate();
            int room(int cents) { return limit - cents - rate() - getFees(); }
        }
    """,
    "Savings": """
        public class Savings extends Account {
            public Savings(int limit) { super(limit); fees += 1; }
            @Override public int getFees() { return fees * 10; }
            int rate() { return 7; }
            public int spend(int cents) { return cents > 50 ? room(cents) : 0; }
            public boolean isLike(Object other) {
                return other == this || other instanceof Account it && it.rate() == 7;
            }
        }
    """,
    "Clock": """
        public final class Clock {
            private final int hour;
            private final long seconds;
            private Clock(int hour) { this.hour = hour; seconds = hour * 3600L; }
            public static Clock of(int hour) {
                if (hour < 0 || hour > 23) throw new IllegalArgumentException();
                return new Clock(hour);
            }
            public long getSeconds() { return seconds; }
            public boolean isLate() { return hour >= 22; }
            public Clock next() { return hour == 23 ? of(0) : new Clock(hour + 1); }
        }
    """,
    "Order": """
        public class Order {
            private int total;
            private boolean gift = true;
            private volatile int views;
            public void setTotal(int total) { this.total = total; }
            public void setGift(boolean value) { gift = value; }
            public int shipping() { return total >= 100 && !gift ? 0 : 5; }
            public boolean isSeen(int more) {
                synchronized (this) { views += more; }
                return views > 3;
            }
        }
    """,
    "Pump": """
        public class Pump extends java.io.StringReader {
            public Pump() { super(""); }
            public int read(java.nio.CharBuffer target) { return target == null ? -1 : 0; }
        }
    """,
    "Bag": """
        import java.util.*;
        public class Bag<T> {
            private final Map<T, Integer> counts = new HashMap<>();
            public int put(T item, int count) {
                if (count > 9) counts.put(item, count);
                return counts.size();
            }
            public static int kept(List<Integer> all, int most) {
                List<Integer> copy = new ArrayList<>(all);
                if (most > 2) copy.clear();
                return all.size() * 10 + copy.size();
            }
            public static String joined(String csv, int most) {
                StringBuilder text = new StringBuilder("[");
                for (String part : (csv + ",b,,").split(","))
                    if (most-- > 0) text.append(part).append(most);
                return text + "]";
            }
            public static int[] shifted(int by) {
                int[] from = {1, 2, 3}, to = Arrays.copyOf(from, 5);
                if (by >= 0 && by <= 2) System.arraycopy(from, 0, to, by, 3);
                return to;
            }
        }
    """,
}


def test_objects_are_built_and_run_as_java_does(project):
    for name, code in CLASSES.items():
        project.write(f"{name}.java", code)
    files = [f"{name}.java" for name in CLASSES if name != "Account"]
    cases = [case for name in files for case in project.gen(name)]
    known = [case for case in cases if case["expected"] is not None]
    methods = "spend isLike of isLate next shipping isSeen put kept joined shifted"
    assert {case["subject"].split(".")[-1] for case in known} >= set(methods.split())

    def tried(subject, field):
        return {case["inputs"]["this"][field] for case in known if case["subject"] == subject}

    assert tried("Clock.isLate", "hour") >= {21, 22}
    assert tried("Order.shipping", "total") >= {99, 100}
    for name in files:
        project.fencepost("gen", "--write", name)
    assert "actual.getSeconds()" in project.read("ClockTest.java")
    assert run_tests(project)[0] == len(known)


def test_a_constructor_that_is_not_run_to_its_end_gets_no_null(project):
    source = """
        public class Trie {
            int[] index;
            int length;
            public Trie(Trie other) {
                index = new int[1 << 20];
                length = other.length;
            }
            public int depth(int n) {
                if (n < 0) throw new IllegalArgumentException();
                return 1;
            }
        }
    """
    project.write("Trie.java", source)
    cases = project.gen("Trie.java::depth")
    assert cases and all(it["expected"] is None for it in cases)


TRAPS = {
    "Refusal": """
        public class Refusal extends RuntimeException {
            public Refusal(java.nio.channels.Selector by) { super(by.toString()); }
            public static int check(java.nio.channels.Selector by, int n) {
                if (n < 0) throw new Refusal(by);
                return n;
            }
        }
    """,
    "Font": """
        public class Font implements java.io.Closeable {
            private final int size;
            public Font(int size) { this.size = size; }
            public boolean isLarge() { return size > 12; }
            public void close() { throw new IllegalStateException(); }
        }
    """,
    "State": """
        public enum State {
            ON, OFF;
            public static State valueOf(java.nio.channels.Selector of) {
                return of == null ? OFF : ON;
            }
        }
    """,
    "Parser": """
        import java.io.*;
        import java.util.*;
        class Source {
            public int release(OutputStream out) { return -1; }
        }
        public class Parser extends Source {
            public int release(Writer out) { return out == null ? 0 : 1; }
        }
    """,
    "Heap": """
        public class Heap<E> {
            private Heap() {}
            public static <E extends Comparable<E>> Heap<E> create() { return new Heap<>(); }
            public boolean offer(E element) { return element != null; }
        }
    """,
}


def test_written_tests_avoid_what_the_compiler_and_junit_add(project):
    for name, code in TRAPS.items():
        project.write(f"{name}.java", code)
    for name in TRAPS:
        project.fencepost("gen", "--write", f"{name}.java")
    assert run_tests(project)[0] >= 5
