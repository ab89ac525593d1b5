package dev.granary.sql.emit;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Existence;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Code;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.JoinSides;
import dev.granary.sql.split.RowEstimates;
import dev.granary.sql.split.ScanLocations;
import dev.granary.sql.split.Unnesting;
import dev.granary.sql.star.Shortcuts;
import dev.granary.sql.star.StarJoins;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Cuts a split plan into stages at its Gather nodes. */
public final class StageEmitter {
    private final ScanLocations locations;
    private final StarJoins stars;
    private final RowEstimates estimates;
    private final Evaluator evaluator;
    private final SessionSettings settings;
    private final Supplies supplies;
    private final JoinSides joinSides;
    private final List<RelNode> edges = new ArrayList<>();
    private final SharedStages shared = new SharedStages();
    private final SharedScans sharedScans;
    private final Set<String> notes = new TreeSet<>();
    private final Map<Integer, List<@Nullable Code>> columnsByStage = new HashMap<>();

    public StageEmitter(
            ScanLocations locations,
            StarJoins stars,
            RowEstimates estimates,
            Evaluator evaluator,
            SessionSettings settings,
            Supplies supplies) {
        this.stars = stars;
        this.estimates = estimates;
        this.supplies = supplies;
        this.locations = locations;
        this.evaluator = evaluator;
        this.settings = settings;
        this.sharedScans = new SharedScans(locations, estimates, stars, settings);
        this.joinSides = new JoinSides(locations, estimates, settings);
    }

    /** A stage and the widths of its columns; null for those that were not asked for. */
    record Emitted(Stage stage, List<@Nullable Code> columns) {}

    private record Written(FragmentText text, Block block) {}

    /** With declaredTypes, results get the types that their SQL types imply rather than the narrowest. */
    public Stage emit(RelNode plan, boolean declaredTypes) {
        // Rows that need no more work go straight from the cells to the client.
        Gather root = plan instanceof Gather gather ? gather : new Gather(plan, List.of());
        return stage(root, ImmutableBitSet.range(Relations.width(root)), declaredTypes)
                .stage();
    }

    Emitted stage(Gather gather, ImmutableBitSet needed, boolean declaredTypes) {
        Gather.Routing by = gather.routing();
        Stage.Routing routing = by == null ? null : new Stage.Routing(Block.columnName(by.column()), by.cellOf());
        SharedStages.Match earlier = shared.find(gather, needed).orElse(null);
        if (earlier != null) {
            return new Emitted(
                    new Stage(number(gather), List.of(), Map.of(), null, earlier.replay(), routing), earlier.columns());
        }
        FragmentInputs inputs = new FragmentInputs(this, UnorderedInputs.of(gather, estimates, settings));
        Written plain = write(gather, needed, new FragmentText(), inputs, null);
        FragmentText text = plain.text;
        Block block = plain.block;
        List<SqlType> types = Types.of(gather);
        List<@Nullable Code> columns = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            Code column = needed.get(i) ? block.column(i) : null;
            columns.add(column != null && declaredTypes ? column.as(declared(types.get(i), column.type())) : column);
        }
        String sql = select(gather, block, columns);
        Function<CellInfo, List<Fragment.Part>> shortcut =
                gather.cells().isEmpty() ? cell -> List.of() : shortcut(gather, needed, columns, text, inputs);
        List<Stage.Task> tasks = gather.cells().isEmpty()
                ? List.of(new Stage.Task(null, text.fragment(sql, null, List.of())))
                : gather.cells().stream()
                        .map(cell -> new Stage.Task(cell, text.fragment(sql, cell, shortcut.apply(cell))))
                        .toList();
        Emitted emitted = new Emitted(new Stage(number(gather), tasks, inputs.byId(), null, null, routing), columns);
        shared.offer(gather, emitted);
        columnsByStage.put(emitted.stage().id(), columns);
        return emitted;
    }

    /** The same query, written for a cell that has the tables' join indexes, if those help. */
    private Function<CellInfo, List<Fragment.Part>> shortcut(
            Gather gather,
            ImmutableBitSet needed,
            List<@Nullable Code> wanted,
            FragmentText text,
            FragmentInputs inputs) {
        Shortcuts shortcuts = stars.shortcutsFor(gather.getInput()).orElse(null);
        if (shortcuts == null) {
            return cell -> List.of();
        }
        Written shorter = write(gather, needed, text.another(Map.of()), inputs, shortcuts);
        List<@Nullable Code> columns = new ArrayList<>();
        for (Code column : wanted) {
            columns.add(
                    column == null ? null : shorter.block.column(columns.size()).as(column.type()));
        }
        String sql = select(gather, shorter.block, columns);
        return cell -> shortcuts.foundAny() ? shorter.text.parts(sql, cell) : List.of();
    }

    /** What its reads have in common shows only once they are all written, and then it is written again. */
    private Written write(
            Gather gather,
            ImmutableBitSet needed,
            FragmentText text,
            FragmentInputs inputs,
            @Nullable Shortcuts shortcuts) {
        Function<FragmentText, Written> writer = into ->
                new Written(into, new RelationEmitter(this, into, inputs, shortcuts).emit(gather.getInput(), needed));
        Written first = writer.apply(text);
        inputs.written();
        Map<ScanRead, ScanRead> common = sharedScans.find(gather.getInput(), text.reads());
        common.values()
                .forEach(read -> notes.add("SHARED SCAN: the rows that several scans want of %s are read once"
                        .formatted(read.scan().table().name().name())));
        return common.isEmpty() ? first : writer.apply(text.another(common));
    }

    private static String select(Gather gather, Block block, List<@Nullable Code> columns) {
        return gather.isDistinct() ? "SELECT DISTINCT * FROM (" + block.select(columns) + ")" : block.select(columns);
    }

    Emitted supply(Supplied supplied, ImmutableBitSet needed) {
        List<Integer> positions = needed.isEmpty() ? List.of(0) : needed.toList();
        Supplies.Supply supply = supplies.prepare(
                supplied.origin(),
                positions,
                positions.stream().map(Block::columnName).toList());
        List<Width> widths = supply.widths();
        List<@Nullable Code> columns = new ArrayList<>();
        for (int i = 0; i < Relations.width(supplied); i++) {
            columns.add(needed.get(i) ? Code.of("", widths.get(positions.indexOf(i))) : null);
        }
        return new Emitted(new Stage(number(supplied), List.of(), Map.of(), supply, null, null), columns);
    }

    /** By stage id, the node that hands on each stage's rows. */
    public List<RelNode> edges() {
        return edges;
    }

    /** By position, the types of the columns that a stage with tasks hands on. */
    public Map<Integer, PhysicalType> columnsOf(Stage stage) {
        List<@Nullable Code> columns = Objects.requireNonNull(columnsByStage.get(stage.id()));
        Map<Integer, PhysicalType> types = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Code column = columns.get(i);
            if (column != null) {
                types.put(i, column.type());
            }
        }
        return types;
    }

    private int number(RelNode edge) {
        edges.add(edge);
        return edges.size() - 1;
    }

    /** For EXPLAIN PLAN. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    Optional<Existence> asJoin(RexNode test) {
        return settings.uses(Optimization.UNNEST_SUBQUERY) ? Unnesting.asJoin(test, estimates) : Optional.empty();
    }

    Evaluator evaluator() {
        return evaluator;
    }

    StarJoins stars() {
        return stars;
    }

    JoinSides joinSides() {
        return joinSides;
    }

    long rowsOf(RelNode relation) {
        return (long) estimates.rows(relation);
    }

    ScanChoice choiceOf(Scan scan) {
        return locations.choiceOf(scan);
    }

    TableRead read(Scan scan, List<Integer> columnIds, Star star, CellInfo cell, FragmentText text) {
        ScanChoice choice = locations.choiceOf(scan);
        Table table = choice.table();
        boolean duplicated = locations.isDuplicated(scan);
        List<Segment> segments =
                duplicated ? choice.segments() : locations.segmentsByCell(scan).getOrDefault(cell, List.of());
        boolean ofOthers = segments.stream()
                .anyMatch(segment -> !locations.readerOf(segment.id()).equals(cell));
        if (duplicated && ofOthers) {
            segments.forEach(segment -> text.borrows(cell, segment.id(), locations.readerOf(segment.id())));
        }
        // Granules that a cell reads for another change from query to query, and would only churn its cache.
        boolean cached = settings.uses(Optimization.CELL_FLASH_CACHE) && (duplicated || !ofOthers);
        return new TableRead(
                scan.table().id(),
                cached ? table.definition().flashCache() : FlashCachePolicy.BYPASS,
                table.columnTypes(),
                columnIds,
                segments.stream().map(TableRead.SegmentFile::of).toList(),
                choice.skippedMarks(),
                star);
    }

    /** The type of a result's column for a client that needs it to follow from the SQL type, as far as it can. */
    public static PhysicalType declared(SqlType type, PhysicalType actual) {
        if (type.kind() == SqlType.Kind.NUMBER) {
            boolean fitsLong = !type.isBareNumber() && type.scale() == 0 && type.size() <= PhysicalType.INT64.digits();
            return fitsLong
                    ? PhysicalType.INT64
                    : PhysicalType.wideDecimal(type.isBareNumber() ? actual.scale() : Math.max(type.scale(), 0));
        }
        return type.isDatetime() ? PhysicalType.TIMESTAMP : actual;
    }
}
