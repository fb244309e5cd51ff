"""What a run makes of Java's library and of objects that need samples, confirmed by JUnit."""

import random
import re

from junit import run_tests

CLASSES = {
    "Shape": """
        public abstract class Shape {
            public abstract int area();
            public int size() { return area() > 9 ? 2 : 1; }
            public boolean covers(Shape other) { return other != null && area() >= other.area(); }
        }
    """,
    "Odd": """
        public class Odd extends Shape {
            public int area() { return 3; }
            @Override public int size() { return 77; }
        }
    """,
    "Square": """
        public final class Square extends Shape {
            public static final Square UNIT = new Square(1);
            private final int side;
            private Square(int side) { this.side = side; }
            public static Square of(int side) { return side == 1 ? UNIT : new Square(side); }
            public int area() { return side * side; }
            public Shape grown(int by) { return by > 0 ? of(side + by) : this; }
            @Override public boolean equals(Object it) {
                return it != null && it.getClass() == getClass() && ((Square) it).side == side;
            }
        }
    """,
    "Prices": "public interface Prices { int of(String item); void forget(); }",
    "Till": """
        import java.util.*;
        public class Till {
            static final Till SHARED = new Till(null);
            private final Prices prices;
            private final List<String> items = new LinkedList<>();
            private int total;
            public Till(Prices prices) { this.prices = prices; }
            public int count() { return items.size(); }
            public int getTotal() { return total; }
            public int next() { return ++total; }
            public void ring(String item, int count) {
                if (count > 2) items.add(item);
                total += count + prices.of(item);
            }
            public static void print(Appendable out, int[] cents) throws java.io.IOException {
                if (cents.length > 0) out.append('$').append("" + cents[0]);
            }
            public static void clear(int[] cents) { if (cents.length > 0) cents[0] = 7; }
            public static int served(int more) { return more > 0 ? SHARED.next() : 0; }
        }
    """,
}


def test_samples_and_getters_give_cases_that_pass(project):
    for name, code in CLASSES.items():
        project.write(f"{name}.java", code)
    files = ["Square.java", "Shape.java", "Till.java"]
    known = [case for name in files for case in project.gen(name) if case["expected"]]

    def expected(subject):
        return [case["expected"] for case in known if case["subject"] == subject]

    assert all(map(expected, ["Shape.covers", "Square.grown", "Square.equals", "Till.print"]))
    assert {it["returns"] for it in expected("Shape.size")} <= {1, 2}
    assert {"total": 3, "count": 1} in [it["changes"]["this"] for it in expected("Till.ring")]
    assert any(it.get("changes", {}).get("cents", [0])[0] == 7 for it in expected("Till.clear"))
    # Another test may have changed the shared object.
    assert {it["returns"] for it in expected("Till.served")} == {0}

    for name in files:
        project.fencepost("gen", "--write", name)
    # The tests of `Square` read `size()`, so that needs none of its own.
    assert run_tests(project)[0] == len(known) - 1
    written = project.files()
    for name in files:
        project.fencepost("gen", "--write", name)
    assert project.files() == written


START = """
    String s = "Ab c" + a; StringBuffer b = new StringBuffer("xyz"); int[] n = {a, 3, 1};
    List<String> list = new ArrayList<>(Arrays.asList("p", "q"));
    Deque<String> d = new ArrayDeque<>();
    Map<String, Integer> map = new LinkedHashMap<>(); Object o = s; int r = 0;"""
STEPS = """
    r += s.indexOf(98, a) | r += s.lastIndexOf("c", a + 9) | r += s.lastIndexOf('b', 4)
    r += s.regionMatches(true, 0, "aB", 0, 2) ? 1 : 2 | r += s.startsWith("c", 3) ? 1 : 2
    r += s.compareToIgnoreCase("AB") + s.codePointAt(1) | s = (" " + s).stripLeading().intern()
    s = String.format("%s-%d%%", s, 5) | s = s.replaceAll("[w-z]+", "") + o
    s += new String(s.toCharArray(), 1, 2)
    b.insert(1, s).reverse() | b.append(s, 1, 2).deleteCharAt(0) | b.append("tail").setLength(3)
    b.setCharAt(0, '#') | b.append(o).append(s.toCharArray()).delete(1, 3) | o = b.toString()
    r += o instanceof CharSequence ? 1 : 2 | r += Objects.equals(o, s) ? 1 : 2
    r += o.hashCode() % 7
    r += o.getClass() == String.class ? 1 : 2 | r += String.class.getSimpleName().length()
    list.add(1, s) | r += list.indexOf("q") | r += list.remove("p") ? 1 : 2
    list.addAll(List.of("z"))
    list = new LinkedList<>(list) | r += new HashSet<>(list).size()
    r += list.containsAll(List.of("q")) ? 1 : 2
    for (Iterator<String> it = list.iterator(); it.hasNext();) s += it.next()
    d.push(s) | d.offer("last") | s += d.poll() | s += d.peekLast() | r += d.size()
    map.putIfAbsent("k", a) | for (String key : map.keySet()) s += key | map.remove("k")
    Arrays.sort(n) | n = n.clone() | r += Arrays.equals(n, Arrays.copyOfRange(n, 0, 3)) ? 1 : 2
    r += Character.digit('f', 16) + Character.charCount(65) + Character.compare('a', 'd')
    r += Double.compare(a, 0.5) + Boolean.compare(a > 1, true) + Float.floatToIntBits(a) % 5
    r += Integer.highestOneBit(a) + Long.hashCode(-5L * a)
    r += (int) Math.pow(3, 4) + (int) Math.signum(a)
    s += Integer.toBinaryString(a) + Long.toHexString(a) + Integer.toString(255, 16)
    r += new AtomicInteger(4).addAndGet(2)
    r += (new AtomicBoolean().compareAndSet(false, true) ? 1 : 2)
"""
METHODS = 40


def test_the_library_agrees(project):
    rng, steps = random.Random(0), [it.strip() for it in re.split(r" \| |\n", STEPS.strip())]
    code = "import java.util.*;\nimport java.util.concurrent.atomic.*;\nclass Calls {\n"
    for at in range(METHODS):
        chosen = [*rng.sample(steps, 3), steps[at % len(steps)], steps[-at - 1], rng.choice(steps)]
        body = START + "".join(f"\n{it};" for it in chosen)
        end = "return a > 2 ? s + r : s + b + r + n[0] + list.size() + list.get(0) + map.size();"
        code += f"static String m{at}(int a) {{{body}\n{end}\n}}\n"
    project.write("Calls.java", code + "}\n")
    known = [case for case in project.gen("Calls.java") if case["expected"]]
    assert len({case["subject"] for case in known}) >= METHODS - 4
    project.fencepost("gen", "--write", "Calls.java")
    assert run_tests(project)[0] == len(known)


def test_an_array_that_is_assigned_twice_is_one_object(project):
    source = """
        public class Chain {
            public static int first(int n) {
                int[] a, b;
                a = b = new int[] {1};
                a[0] = 5;
                return n > 3 ? b[0] : 0;
            }
        }
    """
    project.write("Chain.java", source)
    assert {it["expected"]["returns"] for it in project.gen("Chain.java")} == {0, 5}


def test_an_unmodifiable_collection_is_not_changed(project):
    bodies = {
        "constant": "List<Integer> a = List.of(1); a.add(2);",
        "computed": "List<Integer> a = List.of(n); a.clear(); a.add(1);",
        "fixed": "List<Integer> a = Arrays.asList(n, 2); a.remove(0);",
        "view": "List<Integer> a = Collections.unmodifiableList(new ArrayList<>()); a.add(n);",
        "copy": "List<Integer> a = List.copyOf(new ArrayList<>(List.of(n))); a.add(n);",
        "set": 'Set<String> a = Set.of("a"); a.add("b");',
        "map": 'Map<String, Integer> a = Map.of("a", 1); a.putIfAbsent("a", 2);',
        "named": "List<Integer> a = ONE; a.add(2);",
        "thawed": "List<Integer> a = new ArrayList<>(ONE); a.add(2);",
        "source": "List<Integer> a = new ArrayList<>(List.of(n)); List.copyOf(a); a.add(2);",
    }
    code = "import java.util.*;\nclass Fixed {\nstatic final List<Integer> ONE = List.of(1);\n"
    for name, body in bodies.items():
        code += f"static int {name}(int n) {{ if (n < 3) return 0; {body} return a.size(); }}\n"
    project.write("Fixed.java", code + "}\n")
    known = [it for it in project.gen("Fixed.java") if (it["expected"] or {}).get("returns")]
    results = {(it["subject"], it["expected"]["returns"]) for it in known}
    assert results == {("Fixed.thawed", 2), ("Fixed.source", 2)}
