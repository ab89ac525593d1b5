package dev.granary.sql.function;

import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.spatial.SpatialFunctions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;

/** The functions that users can call. Whatever is not here is refused by name. */
public final class FunctionTable {
    static final int ANY_COUNT = 1000;

    private static final FunctionTable ALL = new FunctionTable();

    public enum Usage {
        SCALAR,
        /** May also have an OVER clause. */
        AGGREGATE,
        /** May have an OVER clause with no ORDER BY. */
        WHOLE_AGGREGATE,
        /** The same, and takes WITHIN GROUP. */
        ORDERED_AGGREGATE,
        /** Takes a frame, and perhaps IGNORE NULLS. */
        FRAMED_WINDOW,
        /** Needs ORDER BY, takes no frame. */
        ORDERED_WINDOW,
        /** Takes neither ORDER BY nor a frame. */
        WHOLE_WINDOW,
        /** A rank with WITHIN GROUP in place of OVER. */
        HYPOTHETICAL;

        /** Whether a call with no OVER clause makes one value of a group's rows. */
        public boolean aggregates() {
            return this == AGGREGATE || this == WHOLE_AGGREGATE || this == ORDERED_AGGREGATE || this == HYPOTHETICAL;
        }
    }

    public record Definition(Usage usage, int minArguments, int maxArguments, Function<Arguments, RexNode> bind) {}

    private final Map<String, Definition> definitions = new HashMap<>();

    private FunctionTable() {
        NumberFunctions.addTo(this);
        TextFunctions.addTo(this);
        DateFunctions.addTo(this);
        ConversionFunctions.addTo(this);
        ConditionalFunctions.addTo(this);
        AggregateFunctions.addTo(this);
        WindowFunctions.addTo(this);
        MathFunctions.addTo(this);
        RegexpFunctions.addTo(this);
        HashFunctions.addTo(this);
        Intervals.addTo(this);
        TimeZones.addTo(this);
        StatisticalFunctions.addTo(this);
        Percentiles.addTo(this);
        ListAggregation.addTo(this);
        SpatialFunctions.addTo(this);
    }

    public static Optional<Definition> find(String name) {
        return Optional.ofNullable(
                ALL.definitions.get(name.startsWith("MDSYS.") ? name.substring("MDSYS.".length()) : name));
    }

    /** What the name means with WITHIN GROUP after it. */
    public static Optional<Definition> findOrdered(String name) {
        return Set.of("RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST").contains(name)
                ? Optional.of(new Definition(
                        Usage.HYPOTHETICAL, 1, SqlParser.MAX_NESTING, args -> HypotheticalRanks.bind(name, args)))
                : find(name);
    }

    public void add(String name, int minArguments, int maxArguments, Function<Arguments, RexNode> bind) {
        add(name, Usage.SCALAR, minArguments, maxArguments, bind);
    }

    void add(String name, Usage usage, int minArguments, int maxArguments, Function<Arguments, RexNode> bind) {
        definitions.put(name, new Definition(usage, minArguments, maxArguments, bind));
    }
}
