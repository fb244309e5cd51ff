"""Tests written for Java code compile, pass under JUnit, and are read back."""

from junit import run_tests

SHOP = {
    "Limits": r"""
        package shop;
        public interface Limits { int ADULT = 18, SENIOR = ADULT * 3 + 11; }
    """,
    "Tier": r"""
        package shop;
        public enum Tier {
            BASIC(0, 99, 1), GOLD(100, 999, 0.5);
            final int from, to; final double rate;
            Tier(int from, int to, double rate) {
                this.from = from; this.to = to; this.rate = rate;
            }
        }
    """,
    "Order": r"""
        package shop;
        import java.math.BigDecimal;
        public record Order(BigDecimal total, Tier tier, int lines) {
            public Order { if (lines < 1 || lines > 50) throw new IllegalArgumentException(); }
            Order more() { return lines < 50 ? new Order(total, null, lines + 1) : null; }
        }
    """,
    "Rules": r"""
        package shop;

        import java.math.BigDecimal;
        import java.math.RoundingMode;
        import java.time.LocalDate;
        import java.util.*;
        import static shop.Limits.ADULT;

        public class Rules {
            private final int limit;
            private int used;
            private final List<String> items = new ArrayList<>();

            public Rules(int limit) {
                if (limit < 1) throw new IllegalArgumentException("limit: " + limit);
                this.limit = limit;
            }

            public boolean fits(int more) { return used + more <= limit; }

            public void add(String item) throws java.io.IOException {
                if (item == null || item.isBlank()) throw new java.io.IOException("blank");
                items.add(item);
            }

            public static String group(int age) {
                if (age < 0) throw new IllegalArgumentException(String.format("age %d", age));
                if (age < ADULT) return "child";
                return age >= Limits.SENIOR ? "senior, 'retired'" : "";
            }

            public static String group(String age) { return group(Integer.parseInt(age)); }

            public static long group(long id, Long other) {
                return other != null && id > other ? id * 2 : -1;
            }

            public static BigDecimal discount(Order order) {
                if (order.tier() == Tier.GOLD
                        && order.total().compareTo(new BigDecimal("100.00")) >= 0) {
                    BigDecimal exact = order.total().multiply(new BigDecimal("0.15"));
                    return exact.setScale(2, RoundingMode.HALF_UP);
                }
                return BigDecimal.ZERO;
            }

            static int days(int month, boolean leap) {
                int days = 0;
                switch (month) {
                    case 2: if (leap) days++;
                    case 0: days += 28; break;
                    case 4: case 6: case 9: case 11: days = 30; break;
                    default: days = 31;
                }
                return days;
            }

            static double rate(Tier tier, float weight) {
                return switch (tier) {
                    case BASIC -> weight > 2.3f ? weight * 1.1 : 1;
                    case GOLD -> { if (weight <= 0) yield 0; yield tier.rate; }
                };
            }

            static Optional<Tier> tier(int points) {
                return Arrays.stream(Tier.values())
                    .filter(t -> points >= t.from && points <= t.to).findFirst();
            }

            static boolean isLate(LocalDate due) {
                return due.plusDays(3).isBefore(LocalDate.of(2024, 3, 1));
            }

            static boolean isCode(String code, char kind) {
                return code.length() <= 8 && code.matches("[A-Z]\\d+")
                    && (kind >= 'a' && kind <= 'f' || kind == '|');
            }

            static int[] firstTwo(int... values) {
                return values.length < 2 ? null : new int[] {values[0], values[1]};
            }

            static int count(List<Integer> values, byte least) {
                int count = 0;
                for (int value : values) if (value >= least) count++;
                return count;
            }

            static int read(java.io.DataInput in, int size) throws java.io.IOException {
                return size > 10 ? in.readInt() : size;
            }

            static int colour(String name) {
                switch (name) { case "red": return 1; case "blue": return 2; default: return 0; }
            }
        }
    """,
}

OWN_TESTS = """
    import static org.junit.jupiter.api.Assertions.*;

    import org.junit.jupiter.api.Test; // mine

    class FareTest {
    \t@Test
    \tvoid children() { assertEquals(5, Fare.price(12)); }

    \tstatic class Arguments {}

    \tvoid fail(int times) {} // a helper
    }
"""

FARE = """
    class Fare {
        static int price(int age) { return age < 13 ? 5 : 10; }

        static int longest(int[] rides) { return rides.length > 1 ? rides.hashCode() : 0; }
    }

    enum Zone {
        INNER, OUTER;

        boolean covers(int km) { return this == OUTER || km <= 5; }
    }

    abstract class Pass {
        abstract java.util.List<? extends Zone> zones(java.nio.file.Path[][] maps);

        boolean isValid(int day) { return day <= 30; }
    }
"""


def test_a_maven_project_gets_tests_that_pass_and_are_read_back(project):
    project.write("pom.xml", "<project/>")
    for name, text in SHOP.items():
        project.write(f"src/main/java/shop/{name}.java", text)
    sources = ["src/main/java/shop/Rules.java", "src/main/java/shop/Order.java"]
    for source in sources:
        project.fencepost("gen", "--write", source)
    written = project.files()
    assert "assertThrows(IOException.class" in project.read("src/test/java/shop/RulesTest.java")
    assert "new Order(total, tier, lines)" in project.read("src/test/java/shop/OrderTest.java")
    assert "due = null" not in project.read("src/test/java/shop/RulesTest.java")
    passed, skipped = run_tests(project)
    assert passed >= 60
    assert skipped >= 1

    for source in sources:
        project.fencepost("gen", "--write", source)
    assert project.files() == written
    assert project.check(".") == []


def test_tests_fit_into_a_class_that_is_there(project):
    project.write("Fare.java", FARE)
    own = project.write("FareTest.java", OWN_TESTS)
    own.write_bytes(own.read_bytes().replace(b"\n", b"\r\n"))
    before = project.read("FareTest.java").splitlines(keepends=True)
    assert [(it["code"], it["witness"]) for it in project.check(".")] == [
        ("missing-boundary", {"age": 13})
    ]

    project.fencepost("gen", "--write", "Fare.java")
    after = project.read("FareTest.java")
    remaining = iter(after.splitlines(keepends=True))
    assert all(line in remaining for line in before)
    assert "\n" not in after.replace("\r\n", "")
    assert "\n " not in after
    passed, skipped = run_tests(project)
    assert passed >= 5
    assert skipped >= 2

    project.fencepost("gen", "--write", "Fare.java")
    assert project.read("FareTest.java") == after
