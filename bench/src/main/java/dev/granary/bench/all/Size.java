package dev.granary.bench.all;

import java.util.Locale;

/** The two inputs. */
enum Size {
    SMALL,
    LARGE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
