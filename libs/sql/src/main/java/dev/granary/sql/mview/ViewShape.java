package dev.granary.sql.mview;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.bind.ResolvedName;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.optimize.Fences;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.schema.SequenceCall;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** A materialized view's query, bound. Any number of threads may use it. */
public final class ViewShape {
    private final RelNode rows;
    private final List<ResolvedName> names;
    private final RelNode unsorted;
    private final String meaning;
    private final Set<Long> tableIds;
    private final @Nullable String volatility;
    private final @Nullable GroupedQuery query;
    private final List<String> atomDigests;
    private final Map<RexNode, Datum> constants = new HashMap<>();

    public ViewShape(RelNode bound, List<ResolvedName> names, Evaluator evaluator) {
        // For its checks of size.
        RelNode checked = new QueryPlan(bound, List.of()).root();
        RelNode rows = Fences.keepNeeded(bound);
        this.rows = rows;
        this.names = List.copyOf(names);
        this.unsorted = withoutOrder(rows);
        Digest digest = new Digest();
        this.meaning = digest.ofResult(unsorted);
        this.tableIds = Relations.scans(checked).stream()
                .map(scan -> scan.table().id())
                .collect(Collectors.toUnmodifiableSet());
        this.volatility = volatilityOf(rows);
        GroupedQuery grouped = GroupedQuery.of(unsorted);
        boolean plain = volatility == null
                && grouped.expressions()
                        .noneMatch(value -> Expressions.contains(value, Meaning.SubQuery.class)
                                || Expressions.contains(value, Meaning.Windowed.class));
        this.query = plain ? grouped : null;
        this.atomDigests = grouped.flat().atoms().stream().map(digest::of).toList();
        List<RexNode> conditions = plain ? FlatQuery.concat(grouped.flat().conditions(), grouped.having()) : List.of();
        evaluator.precompute(conditions);
        conditions.forEach(condition -> Expressions.walk(
                condition, part -> evaluator.known(part).ifPresent(value -> constants.put(part, value))));
    }

    public RelNode rows() {
        return rows;
    }

    /** A digest of what it computes. */
    public String meaning() {
        return meaning;
    }

    public Set<Long> tableIds() {
        return tableIds;
    }

    /** What it depends on besides its tables' rows, if anything. */
    public Optional<String> volatility() {
        return Optional.ofNullable(volatility);
    }

    boolean holdsIn(Snapshot snapshot) {
        return volatility == null && names.stream().allMatch(name -> name.holdsIn(snapshot));
    }

    RelNode unsorted() {
        return unsorted;
    }

    /** Empty if it can be matched only as a whole. */
    Optional<GroupedQuery> query() {
        return Optional.ofNullable(query);
    }

    /** Whether it has a HAVING, or stores more of its aggregates than themselves, as AVG does. */
    boolean computesAboveGroups() {
        return query != null
                && (!query.having().isEmpty()
                        || query.outputs().stream()
                                .anyMatch(output -> !(Expressions.meaning(output) instanceof Meaning.Aggregated)
                                        && GroupedQuery.aggregates(output)));
    }

    List<String> atomDigests() {
        return atomDigests;
    }

    Optional<Datum> constant(RexNode value) {
        return Optional.ofNullable(constants.get(value));
    }

    /** Whether a column of one type keeps every value of another as it is. */
    public static boolean holds(SqlType column, SqlType value) {
        return column.equals(value)
                || (column.isBareNumber() && value.kind() == SqlType.Kind.NUMBER)
                || (column.kind() == SqlType.Kind.VARCHAR2 && value.kind() == SqlType.Kind.VARCHAR2);
    }

    private static RelNode withoutOrder(RelNode rows) {
        if (rows instanceof Sort sort && sort.fetch == null && sort.offset == null) {
            return sort.getInput();
        }
        return rows instanceof Project project
                        && project.getInput() instanceof Sort
                        && project.getProjects().stream().allMatch(RexInputRef.class::isInstance)
                ? Relations.project(withoutOrder(project.getInput()), project.getProjects())
                : rows;
    }

    private static @Nullable String volatilityOf(RelNode rows) {
        List<String> found = new ArrayList<>();
        Relations.walk(rows, node -> {
            if (node instanceof Supplied supplied) {
                found.add("the rows of " + supplied.origin().name() + ", which is no stored table");
            } else if (node instanceof Scan scan
                    && (scan.asOf() != null || scan.onlyPartition() != null || Digest.hasAddresses(scan))) {
                found.add("AS OF, SAMPLE or the name of a partition");
            }
            for (RexNode value : Relations.expressions(node)) {
                if (Expressions.contains(value, Meaning.Now.class) || Expressions.contains(value, Meaning.Scn.class)) {
                    found.add("the current time, as SYSDATE does, and text that is read as a date");
                } else if (SequenceCall.isIn(value)) {
                    found.add("a sequence");
                }
            }
        });
        return found.isEmpty() ? null : found.get(0);
    }
}
