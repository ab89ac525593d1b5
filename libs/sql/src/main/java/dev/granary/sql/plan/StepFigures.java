package dev.granary.sql.plan;

import dev.granary.model.fragment.Operator;
import dev.granary.model.fragment.Operator.Kind;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Stage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.jspecify.annotations.Nullable;

/**
 * Gives a plan's steps the rows and time of the engine's operators. The engine rearranges a fragment, so an operator is known by
 * its kind and by where its rows come from. One that this ties to no single step is listed under its own name.
 */
final class StepFigures {
    private final Map<RelNode, Integer> ids;
    private final List<RelNode> edges;
    private final Map<RelNode, Set<Source>> sources = new HashMap<>();
    private final Map<Long, String> tableNames = new HashMap<>();
    private final Map<Integer, List<String>> notes = new TreeMap<>();

    /** A table, or else the step that hands on another fragment's rows. */
    private record Source(boolean isTable, long id) {}

    private record Key(Kind kind, Set<Source> sources) {}

    private record Total(String name, long rows, long nanos) {
        Total plus(Total other) {
            return new Total(name, rows + other.rows, nanos + other.nanos);
        }

        String text() {
            return String.format(Locale.ROOT, "%d row%s in %.1f ms", rows, rows == 1 ? "" : "s", nanos / 1e6);
        }
    }

    /** Takes each step's id, and by stage id the node that hands on each stage's rows. */
    StepFigures(Map<RelNode, Integer> ids, List<RelNode> edges) {
        this.ids = ids;
        this.edges = edges;
    }

    List<String> notes(List<TaskFigures> figures) {
        figures.stream()
                .filter(task -> !task.operators().isEmpty())
                .collect(Collectors.groupingBy(task -> task.stage().id()))
                .forEach((stage, tasks) -> describe(edges.get(stage).getInput(0), totals(tasks)));
        return notes.values().stream().flatMap(List::stream).toList();
    }

    /** Adds up the cells. Operators of one key keep their order, the uppermost first. */
    private Map<Key, List<Total>> totals(List<TaskFigures> tasks) {
        Map<Key, List<Total>> totals = new LinkedHashMap<>();
        for (TaskFigures task : tasks) {
            Map<Key, Integer> seen = new HashMap<>();
            for (Operator operator : task.operators()) {
                Key key = keyOf(operator, task.stage());
                List<Total> alike = totals.computeIfAbsent(key, absent -> new ArrayList<>());
                int place = seen.merge(key, 1, Integer::sum) - 1;
                Total own = new Total(operator.name(), operator.rows(), operator.nanos());
                if (place < alike.size()) {
                    alike.set(place, alike.get(place).plus(own));
                } else {
                    alike.add(own);
                }
            }
        }
        return totals;
    }

    private Key keyOf(Operator operator, Stage stage) {
        return new Key(
                operator.kind(),
                Stream.concat(
                                operator.tables().stream().map(table -> new Source(true, table)),
                                operator.inputs().stream()
                                        .map(input -> Objects.requireNonNull(
                                                stage.inputs().get(input)))
                                        .map(input -> new Source(false, idOf(edges.get(input.id())))))
                        .collect(Collectors.toSet()));
    }

    private void describe(RelNode fragment, Map<Key, List<Total>> totals) {
        Map<Key, List<RelNode>> steps = new HashMap<>();
        for (RelNode step : within(fragment)) {
            Kind kind = kindOf(step);
            if (kind != null) {
                steps.computeIfAbsent(new Key(kind, sourcesOf(step)), absent -> new ArrayList<>())
                        .add(step);
            }
        }
        totals.forEach((key, operators) -> describe(fragment, key, steps.getOrDefault(key, List.of()), operators));
    }

    private void describe(RelNode fragment, Key key, List<RelNode> steps, List<Total> operators) {
        boolean keepsOrder = key.kind != Kind.JOIN && key.kind != Kind.SCAN;
        if (steps.size() == 1 && (keepsOrder || operators.size() == 1)) {
            // One step may be several operators, as a sort and its limit are.
            Total top = operators.get(0);
            long nanos = operators.stream().mapToLong(Total::nanos).sum();
            add(steps.get(0), "ran: " + new Total(top.name, top.rows, nanos).text());
        } else if (keepsOrder && steps.size() == operators.size() && areNested(steps)) {
            for (int i = 0; i < steps.size(); i++) {
                add(steps.get(i), "ran: " + operators.get(i).text());
            }
        } else {
            String over = key.sources.stream()
                    .map(source -> source.isTable ? tableNames.get(source.id) : "step " + source.id)
                    .sorted()
                    .collect(Collectors.joining(", "));
            RelNode place = key.sources.isEmpty() ? fragment : lowestWith(key.sources, fragment);
            operators.forEach(operator -> add(
                    place,
                    "engine's " + operator.name + (over.isEmpty() ? "" : " of " + over) + ": " + operator.text()));
        }
    }

    private static boolean areNested(List<RelNode> steps) {
        return IntStream.range(1, steps.size())
                .allMatch(i -> within(steps.get(i - 1)).contains(steps.get(i)));
    }

    private RelNode lowestWith(Set<Source> wanted, RelNode step) {
        List<RelNode> holders = below(step).stream()
                .filter(input -> sourcesOf(input).containsAll(wanted))
                .toList();
        return holders.size() == 1 && !isEdge(holders.get(0)) ? lowestWith(wanted, holders.get(0)) : step;
    }

    private Set<Source> sourcesOf(RelNode step) {
        Set<Source> found = sources.get(step);
        if (found == null) {
            found = new HashSet<>();
            if (step instanceof Scan scan) {
                found.add(new Source(true, scan.table().id()));
                tableNames.put(scan.table().id(), scan.table().name().name());
            } else if (isEdge(step)) {
                found.add(new Source(false, idOf(step)));
            }
            // The engine reads shared rows from a table of its own, which says nothing of where they came from.
            for (RelNode input : step instanceof Shared ? List.<RelNode>of() : below(step)) {
                found.addAll(sourcesOf(input));
            }
            sources.put(step, found);
        }
        return found;
    }

    /** A step, and then each below it in its fragment, once. */
    private static Set<RelNode> within(RelNode top) {
        Set<RelNode> found = new LinkedHashSet<>();
        collect(top, found);
        return found;
    }

    private static void collect(RelNode step, Set<RelNode> found) {
        if (found.add(step)) {
            below(step).forEach(input -> collect(input, found));
        }
    }

    private static List<RelNode> below(RelNode step) {
        return isEdge(step)
                ? List.of()
                : Stream.concat(step.getInputs().stream(), Relations.subQueries(step).stream())
                        .toList();
    }

    private static boolean isEdge(RelNode step) {
        return step instanceof Gather || step instanceof Supplied;
    }

    private static @Nullable Kind kindOf(RelNode step) {
        if (step instanceof Scan) {
            return Kind.SCAN;
        } else if (step instanceof Join || step instanceof LateralJoin) {
            return Kind.JOIN;
        } else if (step instanceof Aggregate) {
            return Kind.GROUP;
        } else if (step instanceof Sort) {
            return Kind.SORT;
        } else if (step instanceof Project project && PlanTable.hasWindows(project)) {
            return Kind.WINDOW;
        }
        return step instanceof Filter ? Kind.FILTER : null;
    }

    private void add(RelNode step, String text) {
        notes.computeIfAbsent(idOf(step), absent -> new ArrayList<>()).add(PlanTable.note(idOf(step), text));
    }

    private int idOf(RelNode step) {
        return ids.getOrDefault(step, 0);
    }
}
