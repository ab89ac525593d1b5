package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Dimension;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.grammar.OracleSqlParser.ColumnNamesContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionAttributeContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionHierarchyContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionLevelContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionPartsContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.JoinKeyContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Binds CREATE DIMENSION, as what each level determines within its own table. */
final class DimensionBinder {
    private record Columns(TableDefinition table, List<Integer> ids) {}

    private final Binding binding;
    private final Map<String, Columns> levels = new LinkedHashMap<>();
    private final Map<String, Set<Integer>> determined = new HashMap<>();
    /** By level, those just above it in the same table. */
    private final Map<String, Set<String>> parents = new HashMap<>();

    DimensionBinder(Binding binding) {
        this.binding = binding;
    }

    Dimension bind(ObjectName name, DimensionPartsContext parts) {
        for (DimensionLevelContext level : parts.dimensionLevel()) {
            if (levels.put(Syntax.name(level.identifier()), columns(level.columnNames(), null)) != null) {
                throw Syntax.error(
                        level,
                        ErrorCode.INVALID_DEFINITION,
                        "Two levels are called " + Syntax.name(level.identifier()));
            }
        }
        parts.dimensionHierarchy().forEach(this::addHierarchy);
        for (DimensionAttributeContext attribute : parts.dimensionAttribute()) {
            if (attribute.columnNames() != null) {
                determine(attribute.identifier(), attribute.columnNames());
            }
            attribute.levelAttribute().forEach(named -> determine(named.identifier(), named.columnNames()));
        }
        return new Dimension(
                name,
                Syntax.source(parts),
                levels.entrySet().stream()
                        .map(level -> new Dimension.Dependency(
                                level.getValue().table.id(), level.getValue().ids, closure(level.getKey())))
                        .toList());
    }

    private void addHierarchy(DimensionHierarchyContext hierarchy) {
        List<IdentifierContext> chain = hierarchy.levels;
        for (int i = 1; i < chain.size(); i++) {
            String parent = Syntax.name(chain.get(i));
            if (level(chain.get(i - 1)).table.id() == level(chain.get(i)).table.id()) {
                parents.computeIfAbsent(Syntax.name(chain.get(i - 1)), absent -> new HashSet<>())
                        .add(parent);
            } else {
                JoinKeyContext key = hierarchy.joinKey().stream()
                        .filter(candidate -> Syntax.name(candidate.identifier()).equals(parent))
                        .findFirst()
                        .orElseThrow(() -> Syntax.error(
                                hierarchy,
                                ErrorCode.INVALID_DEFINITION,
                                "Level " + parent + " is in another table than its child, and needs a JOIN KEY"));
                determine(chain.get(i - 1), key.columnNames());
            }
        }
    }

    private void determine(IdentifierContext level, ColumnNamesContext names) {
        determined
                .computeIfAbsent(Syntax.name(level), absent -> new HashSet<>())
                .addAll(columns(names, level(level).table).ids);
    }

    private List<Integer> closure(String start) {
        Set<Integer> ids = new TreeSet<>();
        Set<String> seen = new HashSet<>();
        for (Deque<String> pending = new ArrayDeque<>(List.of(start)); !pending.isEmpty(); ) {
            String level = pending.remove();
            if (seen.add(level)) {
                ids.addAll(Objects.requireNonNull(levels.get(level)).ids);
                ids.addAll(determined.getOrDefault(level, Set.of()));
                pending.addAll(parents.getOrDefault(level, Set.of()));
            }
        }
        return List.copyOf(ids);
    }

    private Columns level(IdentifierContext name) {
        Columns level = levels.get(Syntax.name(name));
        if (level == null) {
            throw Syntax.error(name, ErrorCode.INVALID_IDENTIFIER, "The dimension has no level " + Syntax.name(name));
        }
        return level;
    }

    /** All are of one table: the given one, or else that which the first names. */
    private Columns columns(ColumnNamesContext names, @Nullable TableDefinition given) {
        TableDefinition table = given;
        List<Integer> ids = new ArrayList<>();
        for (QualifiedNameContext written : names.qualifiedName()) {
            List<String> parts = Syntax.names(written.identifier());
            TableDefinition own = parts.size() == 1
                    ? table
                    : binding.environment
                            .snapshot()
                            .table(new ObjectName(
                                    parts.size() > 2 ? parts.get(0) : binding.schema(), parts.get(parts.size() - 2)))
                            .map(Table::definition)
                            .filter(found -> binding.clearance.sees(binding.definer(), found.name()))
                            .orElse(null);
            Column column =
                    own == null ? null : own.column(parts.get(parts.size() - 1)).orElse(null);
            if (own == null || column == null) {
                throw Syntax.error(
                        written,
                        ErrorCode.INVALID_IDENTIFIER,
                        "There is no column " + String.join(".", parts) + "; write table.column");
            } else if (table != null && own.id() != table.id()) {
                throw Syntax.error(
                        written,
                        ErrorCode.INVALID_DEFINITION,
                        "This column must be in the level's table, " + table.name());
            }
            table = own;
            ids.add(column.id());
        }
        return new Columns(Objects.requireNonNull(table), ids);
    }
}
