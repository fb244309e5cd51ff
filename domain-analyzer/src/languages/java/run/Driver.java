package fencepost;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.Permission;
import java.time.LocalDate;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Calls a method for each case that is asked for, and writes a line of JSON for each outcome. It is
 * built by the user's Java, from 8 on.
 */
@SuppressWarnings("removal")
public final class Driver {
    public interface Call {
        Object make() throws Throwable;
    }

    /** What a void method returns. */
    public static final Object NOTHING = new Object();

    private static final int MAX_DEPTH = 6;
    private static final int MAX_SIZE = 2000;
    /** What the machine itself says when it throws. */
    private static final String FAULTS = "(?s)Cannot (invoke|read|load|store|assign|enter|throw) .*"
            + "|/ by zero|Index -?\\d+ out of bounds for length \\d+|.* cannot be cast to .*";
    /** Libraries that throw for their caller. */
    private static final String GUARDS = "java.util.Objects|.*\\.(Preconditions|Validate|Assert)";

    private static String effectSeen;

    public static void run(String[] args, Class<?> tested, Call[] calls) throws Exception {
        List<Integer> numbers = new ArrayList<>();
        for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
            numbers.add(Integer.parseInt(input.next()));
        }
        try (OutputStream answers = new FileOutputStream(System.getenv("FENCEPOST_ANSWERS"), true)) {
            if (!Boolean.parseBoolean(args[0])) {
                stopEffects();
            }
            answers.write(attempt(() -> Class.forName(tested.getName()) == null));
            for (int number : numbers) {
                answers.write(attempt(calls[number]));
            }
        }
        // Waits for no thread and no shutdown hook of the user's.
        Runtime.getRuntime().halt(0);
    }

    private static final class Guard extends SecurityManager {
        private void stop(String effect) {
            effectSeen = effect;
            throw new SecurityException(effect);
        }

        @Override public void checkPermission(Permission permission) {}
        @Override public void checkWrite(String file) { stop("changes files"); }
        @Override public void checkDelete(String file) { stop("changes files"); }
        @Override public void checkExec(String command) { stop("starts processes"); }
        @Override public void checkConnect(String host, int port) { stop("uses the network"); }
        @Override public void checkListen(int port) { stop("uses the network"); }
    }

    private static void stopEffects() {
        try {
            System.setSecurityManager(new Guard());
        } catch (UnsupportedOperationException newerJava) {
            // Only what is seen in the source can be held back.
        }
    }

    private static byte[] attempt(Call call) {
        effectSeen = null;
        String outcome;
        try {
            outcome = "\"returns\":" + encode(call.make(), 0);
        } catch (Throwable error) {
            Throwable cause = error instanceof ExceptionInInitializerError ? error.getCause() : error;
            outcome = isDeliberate(error)
                    ? "\"raises\":[" + home(error.getClass()) + "]"
                    : "\"fails\":" + quoted(String.format("%.200s", cause).replaceFirst("^[a-z.]*", ""));
        }
        String line = effectSeen == null ? outcome : "\"stopped\":" + quoted(effectSeen);
        return ("{" + line + "}\n").getBytes(StandardCharsets.UTF_8);
    }

    /** Whether a `throw` in the project's own code threw it. */
    private static boolean isDeliberate(Throwable error) {
        boolean isBuiltIn = error.getClass().getName().startsWith("java.lang.");
        if (error instanceof VirtualMachineError || error instanceof LinkageError
                || error instanceof NegativeArraySizeException || error instanceof ArrayStoreException
                || isBuiltIn && String.valueOf(error.getMessage()).matches(FAULTS)) {
            return false;
        }
        return Arrays.stream(error.getStackTrace())
                .map(StackTraceElement::getClassName)
                .filter(name -> !name.matches(GUARDS))
                .findFirst()
                .map(name -> Driver.class.getResource("/" + name.replace('.', '/') + ".class"))
                .map(place -> place.getProtocol().equals("file"))
                .orElse(!isBuiltIn && error.getStackTrace().length == 0);
    }

    /** A kind and its parts. What no test can write is "other". */
    private static String encode(Object value, int depth) {
        if (depth > MAX_DEPTH) return text("other", "very large value");
        if (value == NOTHING) return "[\"undefined\"]";
        if (value == null || value instanceof Boolean) return "[\"plain\"," + value + "]";
        if (value instanceof String || value instanceof Character) {
            String text = value.toString();
            boolean isWritable = text.length() <= MAX_SIZE && StandardCharsets.UTF_8.newEncoder().canEncode(text);
            return isWritable ? text(value instanceof String ? "plain" : "char", text) : text("other", "text");
        }
        if (value instanceof Double || value instanceof Float) return text("float", value);
        if (value instanceof BigDecimal) return text("decimal", ((BigDecimal) value).toPlainString());
        if (value instanceof Integer || value instanceof Long || value instanceof Short
                || value instanceof Byte || value instanceof BigInteger) return text("int", value);
        if (value instanceof LocalDate) return text("date", value);
        if (value instanceof Optional) return encode(((Optional<?>) value).orElse(null), depth + 1);
        if (value instanceof Enum) {
            Enum<?> member = (Enum<?>) value;
            return "[\"member\"," + home(member.getDeclaringClass()) + "," + quoted(member.name()) + "]";
        }
        if (value instanceof List) return items("list", ((List<?>) value).stream(), depth);
        if (value instanceof Set) return items("set", ((Set<?>) value).stream(), depth);
        if (value instanceof Map) {
            Stream<? extends Map.Entry<?, ?>> entries = ((Map<?, ?>) value).entrySet().stream()
                    .sorted(Comparator.comparing(entry -> String.valueOf(entry.getKey())));
            return items("dict", entries.flatMap(it -> Stream.<Object>of(it.getKey(), it.getValue())), depth);
        }
        if (value.getClass().isArray()) {
            return items("list", IntStream.range(0, Array.getLength(value)).mapToObj(at -> Array.get(value, at)), depth);
        }
        return object(value, depth);
    }

    private static String object(Object value, int depth) {
        StringJoiner fields = new StringJoiner(",", "{", "}");
        try {
            for (Class<?> kind = value.getClass(); kind.getClassLoader() != null; kind = kind.getSuperclass()) {
                for (Field field : kind.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                        field.setAccessible(true);
                        fields.add(quoted(field.getName()) + ":" + encode(field.get(value), depth + 2));
                    }
                }
            }
        } catch (ReflectiveOperationException | RuntimeException closed) {
            return text("other", value.getClass().getSimpleName());
        }
        return "[\"object\"," + home(value.getClass()) + "," + fields + "]";
    }

    private static String items(String kind, Stream<?> items, int depth) {
        List<String> parts = items.limit(MAX_SIZE).map(it -> "," + encode(it, depth + 1)).collect(Collectors.toList());
        return parts.size() < MAX_SIZE ? "[" + quoted(kind) + String.join("", parts) + "]" : text("other", "very large value");
    }

    /** The package, and the name within it. */
    private static String home(Class<?> kind) {
        String name = kind.getName().replaceAll("\\$\\$Lambda.*", "");
        int dot = name.lastIndexOf('.');
        return quoted(name.substring(0, Math.max(dot, 0))) + "," + quoted(name.substring(dot + 1).replace('$', '.'));
    }

    private static String text(String kind, Object content) {
        return "[" + quoted(kind) + "," + quoted(content.toString()) + "]";
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char it : text.toCharArray()) {
            json.append(it < ' ' || it == '"' || it == '\\' ? String.format("\\u%04x", (int) it) : it);
        }
        return json.append('"').toString();
    }
}
