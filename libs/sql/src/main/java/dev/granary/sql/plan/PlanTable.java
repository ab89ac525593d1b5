package dev.granary.sql.plan;

import dev.granary.model.partition.Partition;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Let;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Recursion;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Series;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.algebra.WorkTable;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.prune.IndexPruner;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.split.ScanLocations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Minus;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Lays a plan out as EXPLAIN PLAN shows it: a table of operations, and then the conditions that each applies. */
final class PlanTable {
    private static final List<String> HEADINGS =
            List.of("Id", "Operation", "Name", "Runs on", "Rows", "Pstart", "Pstop");
    private static final String COORDINATOR = "coordinator";

    /** In the place of a site, for operations that have been neither pruned nor placed. */
    private static final String AS_WRITTEN = "";

    private static final int MAX_LISTED = 20;
    private static final Map<Class<?>, String> OTHER_OPERATIONS = Map.of(
            Rows.class,
            "VALUES",
            Series.class,
            "SERIES",
            Shared.class,
            "SHARED",
            Fence.class,
            "SECURE VIEW",
            Let.class,
            "LOAD WORK TABLE",
            Recursion.class,
            "RECURSION",
            WorkTable.class,
            "WORK TABLE",
            Scan.class,
            "",
            Supplied.class,
            "");

    private final @Nullable ScanLocations locations;
    private final Set<Scan> prunedByJoins;
    private final IndexPruner indexes;
    private final ExpressionText expressions;
    private final IdentityHashMap<RelNode, Integer> ids = new IdentityHashMap<>();
    private final List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    private final List<String> notes = new ArrayList<>();
    private final List<String> bytesRead = new ArrayList<>();

    /** Without locations it shows nothing that depends on the rows. */
    PlanTable(@Nullable ScanLocations locations, Set<Scan> prunedByJoins, IndexPruner indexes, Evaluator evaluator) {
        this.indexes = indexes;
        this.prunedByJoins = prunedByJoins;
        this.locations = locations;
        this.expressions = new ExpressionText(evaluator);
    }

    List<String> describe(String operation, RelNode plan, List<String> generalNotes) {
        addRow(0, operation, "", COORDINATOR, "", "", "");
        visit(plan, 1, locations == null ? AS_WRITTEN : COORDINATOR);
        List<String> lines = TextTable.lines(rows);
        lines.addAll(notes);
        lines.addAll(generalNotes);
        return lines;
    }

    /** What each scan read and each step took, then a line for each fragment on each cell, under the id of the operation that receives its rows. */
    List<String> describeRun(List<TaskFigures> figures, List<RelNode> edges) {
        List<List<String>> table = new ArrayList<>(List.of(List.of("Id", "Ran on", "Time (ms)", "Rows", "Bytes sent")));
        figures.stream()
                .sorted(Comparator.comparing(
                        task -> ids.getOrDefault(edges.get(task.stage().id()), 0)))
                .forEach(task -> table.add(List.of(
                        ids.getOrDefault(edges.get(task.stage().id()), 0).toString(),
                        task.cell() == null ? COORDINATOR : task.cell().id(),
                        String.format(Locale.ROOT, "%.1f", task.nanos() / 1e6),
                        Long.toString(task.rows()),
                        task.cell() == null ? "" : Long.toString(task.bytes()))));
        return Stream.of(bytesRead, new StepFigures(ids, edges).notes(figures), TextTable.lines(table))
                .flatMap(List::stream)
                .toList();
    }

    private void visit(RelNode node, int depth, String site) {
        boolean repeated = ids.putIfAbsent(node, rows.size() - 1) != null && node instanceof Shared;
        String operation = operationOf(node, site);
        if (node instanceof Scan scan) {
            addScan(scan, depth, site);
        } else if (node instanceof Supplied supplied) {
            addRow(depth, supplied.origin().operation(), supplied.origin().name(), COORDINATOR, "", "", "");
            // They are planned only when they run.
            supplied.origin().queries().forEach(source -> visit(source, depth + 1, AS_WRITTEN));
        } else if (!operation.isEmpty()) {
            addRow(depth, operation, "", site, "", "", "");
            if (node instanceof Filter || node instanceof Join) {
                addConditions(node instanceof Join ? "join" : "filter", Relations.expressions(node), node);
            }
        }
        if (repeated) {
            addNote("the rows of " + ids.get(node));
            return;
        }
        int below = operation.isEmpty() ? depth : depth + 1;
        String inputSite = node instanceof Gather gather ? siteOf(gather) : site;
        node.getInputs().forEach(input -> visit(input, below, inputSite));
        for (RelNode query : Relations.subQueries(node)) {
            addRow(below, "SUB-QUERY", "", site, "", "", "");
            visit(query, below + 1, site);
        }
    }

    private void addScan(Scan scan, int depth, String site) {
        if (locations == null || site.equals(AS_WRITTEN)) {
            addRow(depth, "TABLE ACCESS STORAGE FULL", scan.table().name().name(), site, "", "", "");
            addConditions("storage", scan.conditions(), scan);
            return;
        }
        ScanChoice choice = locations.choiceOf(scan);
        List<Integer> chosen = choice.partitions();
        List<Partition> partitions = choice.table().definition().partitioning().partitions();
        boolean partitioned = scan.table().partitioning().method() != Partitioning.Method.NONE;
        boolean shown = partitioned && !chosen.isEmpty();
        addRow(
                depth,
                indexes.usesFor(choice).isEmpty() ? "TABLE ACCESS STORAGE FULL" : "TABLE ACCESS STORAGE BY INDEX",
                scan.table().name().name(),
                site,
                Long.toString(choice.rows()),
                shown ? Integer.toString(chosen.get(0) + 1) : "",
                shown ? Integer.toString(chosen.get(chosen.size() - 1) + 1) : "");
        addConditions("storage", scan.conditions(), scan);
        bytesRead.add(note("bytes: reads %d of %d"
                .formatted(
                        choice.bytesEligible() - choice.bytesSkipped(),
                        choice.table().segments().stream()
                                .mapToLong(Segment::bytes)
                                .sum())));
        if (locations.isDuplicated(scan) && site.endsWith("cells")) {
            addNote("duplicated on each cell");
        } else if (prunedByJoins.contains(scan)) {
            addNote("pruned by the keys of a join");
        }
        if (partitioned) {
            String names = chosen.stream()
                    .limit(MAX_LISTED)
                    .map(i -> partitions.get(i).name())
                    .collect(Collectors.joining(", "));
            boolean listed = !chosen.isEmpty() && chosen.size() < partitions.size();
            addNote("partitions: " + chosen.size() + " of " + partitions.size()
                    + (listed ? " (" + names + (chosen.size() > MAX_LISTED ? ", ...)" : ")") : ""));
        }
        for (IndexPruner.Use use : indexes.usesFor(choice)) {
            addNote("index " + use.index() + ": skips " + use.skipped() + " of " + use.segments() + " segments");
        }
        if (choice.bytesSkipped() > 0) {
            addNote((indexes.usesFor(choice).isEmpty() ? "storage index" : "with the storage index") + ": skips "
                    + choice.bytesSkipped() + " of " + choice.bytesEligible() + " bytes");
        }
    }

    private void addConditions(String kind, List<RexNode> conditions, RelNode node) {
        RexNode all = Expressions.and(conditions);
        if (!all.equals(Expressions.TRUE)) {
            addNote(kind + ": " + expressions.condition(all, node));
        }
    }

    private void addNote(String text) {
        notes.add(note(text));
    }

    /** A line about the last row. */
    private String note(String text) {
        return note(rows.size() - 2, text);
    }

    static String note(int id, String text) {
        return "%4d - %s".formatted(id, text);
    }

    private void addRow(
            int depth, String operation, String name, String site, String rowCount, String first, String last) {
        rows.add(List.of(
                Integer.toString(rows.size() - 1), " ".repeat(depth) + operation, name, site, rowCount, first, last));
    }

    /** Empty for a node that is not worth a line. */
    private static String operationOf(RelNode node, String site) {
        if (node instanceof Gather gather) {
            String receive = gather.routing() == null ? "RECEIVE BROADCAST" : "RECEIVE BY PARTITION";
            return (site.equals(COORDINATOR) ? "GATHER" : receive) + (gather.isDistinct() ? " DISTINCT" : "");
        } else if (node instanceof Join join) {
            return join.getJoinType() == JoinRelType.INNER ? "JOIN" : "JOIN " + join.getJoinType() + " OUTER";
        } else if (node instanceof LateralJoin lateral) {
            return lateral.isOuter() ? "JOIN LATERAL OUTER" : "JOIN LATERAL";
        } else if (node instanceof Aggregate aggregate) {
            return aggregate.getGroupCount() == 0 ? "AGGREGATE" : "GROUP BY";
        } else if (node instanceof Sort sort) {
            return sort.fetch == null && sort.offset == null ? "SORT" : "TOP-N";
        } else if (node instanceof SetOp operation) {
            return (operation instanceof Minus ? "MINUS" : operation.kind.name()) + (operation.all ? " ALL" : "");
        } else if (node instanceof Project project) {
            return hasWindows(project) ? "WINDOW" : "";
        }
        return node instanceof Filter ? "FILTER" : Objects.requireNonNull(OTHER_OPERATIONS.get(node.getClass()));
    }

    static boolean hasWindows(Project project) {
        return project.getProjects().stream().anyMatch(column -> Expressions.contains(column, Meaning.Windowed.class));
    }

    private static String siteOf(Gather gather) {
        return switch (gather.cells().size()) {
            case 0 -> COORDINATOR;
            case 1 -> "1 cell";
            default -> gather.cells().size() + " cells";
        };
    }
}
