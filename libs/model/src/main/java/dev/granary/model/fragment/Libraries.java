package dev.granary.model.fragment;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions of every {@link FunctionLibrary}. */
final class Libraries {
    private static final Map<String, Function<Object[], @Nullable Object>> FUNCTIONS = new HashMap<>();

    static {
        ServiceLoader.load(FunctionLibrary.class, Libraries.class.getClassLoader())
                .forEach(library -> FUNCTIONS.putAll(library.functions()));
    }

    private Libraries() {}

    static @Nullable Object call(String name, Object[] arguments) {
        return Objects.requireNonNull(FUNCTIONS.get(name), name).apply(arguments);
    }
}
