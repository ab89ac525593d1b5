package dev.granary.model.fragment;

import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Java functions that need more than the model has. They are found with {@link ServiceLoader}. */
public interface FunctionLibrary {
    /** Each takes and gives values as a {@link JavaFunction} does. */
    Map<String, Function<Object[], @Nullable Object>> functions();
}
