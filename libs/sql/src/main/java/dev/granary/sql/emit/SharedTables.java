package dev.granary.sql.emit;

import dev.granary.sql.algebra.Shared;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** The {@link Shared} rows and {@link SharedScans} of one fragment, which stand in a WITH clause before it. */
final class SharedTables {
    private record Definition(WithTable table, String query) {}

    /** Each comes after those that it reads. */
    private final Map<Object, Definition> definitions = new LinkedHashMap<>();

    private final Set<Object> usedAgain = new HashSet<>();

    /** The rows, which must have all their columns, are asked for only the first time that this node or read is. */
    WithTable tableOf(Object shared, Supplier<Block> rows) {
        Definition definition = definitions.get(shared);
        if (definition == null) {
            Block block = rows.get();
            WithTable table = WithTable.of(
                    "shared" + definitions.size(), block, block.columns().size());
            definition = new Definition(table, table.select(block));
            definitions.put(shared, definition);
        } else {
            usedAgain.add(shared);
        }
        return definition.table;
    }

    String before(String query) {
        StringJoiner clause = new StringJoiner(", ", "WITH ", " ").setEmptyValue("");
        definitions.forEach((shared, definition) -> clause.add(definition.table.name()
                + (usedAgain.contains(shared) ? " AS" : " AS NOT") + " MATERIALIZED (" + definition.query + ")"));
        return clause + query;
    }
}
