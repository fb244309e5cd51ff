public class Tariff {
    private static final int FREE_BELOW = 3;
    private final int base;

    public Tariff(int base) {
        if (base < 0 || base > 500) {
            throw new IllegalArgumentException("base");
        }
        this.base = base;
    }

    static boolean isChild(int age) {
        return age >= FREE_BELOW && age < 18;
    }

    public int price(int age) {
        if (age < FREE_BELOW) {
            return 0;
        } else if (isChild(age)) {
            return base / 2;
        } else if (age >= 18 && age <= 64) {
            return base;
        } else if (age >= 65 && age <= 120) {
            return base - 1;
        }
        return -1;
    }
}
