package dev.granary.sql.plan;

import com.google.common.math.LongMath;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.StageEmitter;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.prune.IndexPruner;
import dev.granary.sql.prune.Pruner;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.schema.SequenceNumbering;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.DrivingScan;
import dev.granary.sql.split.RowBytes;
import dev.granary.sql.split.RowEstimates;
import dev.granary.sql.split.ScanLocations;
import dev.granary.sql.star.StarJoins;
import dev.granary.sql.statement.QueryPlan;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query that cells can run in pieces, each by itself and over a part of one table. */
public final class PiecePlan {
    private static final long MAX_PIECE_ROWS = 1 << 20;
    private static final int MAX_PIECE_SEGMENTS = 200;
    private static final long PIECE_BYTES = 32 << 20;

    /** Whole segments, or the positions from {@code from} to before {@code to} of a single one. */
    public record Piece(List<Segment> segments, long from, long to) {
        static Piece whole(List<Segment> segments) {
            return new Piece(List.copyOf(segments), 0, Long.MAX_VALUE);
        }
    }

    private final ScanChoice driving;
    private final List<ScanChoice> scans;
    /** Null if there is nothing to read. */
    private final @Nullable Fragment template;

    private final long pieceRows;

    private PiecePlan(ScanChoice driving, List<ScanChoice> scans, @Nullable Fragment template, int rowBytes) {
        this.driving = driving;
        this.scans = scans;
        this.template = template;
        this.pieceRows = Math.min(MAX_PIECE_ROWS, PIECE_BYTES / rowBytes);
    }

    /**
     * Empty for a query that needs the coordinator.
     *
     * @param hidesRows then only partitions are pruned, since what else was skipped would tell of the hidden values
     */
    public static Optional<PiecePlan> of(
            QueryPlan query,
            WarehouseState state,
            IndexPruner.Filters filters,
            SessionSettings session,
            Evaluator evaluator,
            boolean hidesRows) {
        SessionSettings settings = session.with(Optimization.STAR_TRANSFORMATION_ENABLED.name(), "FALSE")
                .with(Optimization.CELL_STORAGE_INDEX.name(), Boolean.toString(!hidesRows));
        List<Scan> scans = Relations.scans(query.root());
        evaluator.precompute(
                scans.stream().flatMap(scan -> scan.conditions().stream()).toList());
        IndexPruner indexes = new IndexPruner(filters, evaluator::known);
        ScanLocations locations = new ScanLocations(state.placement(), scan -> {
            ScanChoice pruned =
                    new Pruner(scan, state.snapshot().table(scan.table().id())).choose(settings, evaluator::known);
            return hidesRows ? pruned : indexes.narrow(scan, pruned, settings);
        });
        Optional<Scan> found =
                SequenceNumbering.isNeeded(query) ? Optional.empty() : DrivingScan.of(query.root(), locations);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        ScanChoice driving = locations.choiceOf(found.get());
        Fragment template = null;
        if (!driving.segments().isEmpty()) {
            locations.readWhole(scans);
            CellInfo anyCell = locations.readerOf(driving.segments().get(0).id());
            // The narrowest types would tell how large the hidden values are.
            template = new StageEmitter(
                            locations,
                            new StarJoins(state, locations, settings),
                            new RowEstimates(state.snapshot(), locations, evaluator),
                            evaluator,
                            settings,
                            Supplies.NONE)
                    .emit(new Gather(query.root(), List.of(anyCell)), hidesRows)
                    .tasks()
                    .get(0)
                    .fragment();
        }
        return Optional.of(new PiecePlan(
                driving, scans.stream().map(locations::choiceOf).toList(), template, RowBytes.of(query.types())));
    }

    public List<ScanChoice> scans() {
        return scans;
    }

    /** The scan whose segments are shared out. */
    public ScanChoice driving() {
        return driving;
    }

    /** Cuts some of the driving segments into pieces whose rows a reader can hold at once. */
    public List<Piece> cut(List<Segment> segments) {
        List<Piece> pieces = new ArrayList<>();
        List<Segment> small = new ArrayList<>();
        long smallRows = 0;
        for (Segment segment : segments) {
            if (segment.rows() > pieceRows) {
                long step = LongMath.divide(
                        segment.rows(), LongMath.divide(segment.rows(), pieceRows, RoundingMode.UP), RoundingMode.UP);
                for (long from = 0; from < segment.rows(); from += step) {
                    pieces.add(new Piece(List.of(segment), from, from + step));
                }
                continue;
            } else if (smallRows + segment.rows() > pieceRows || small.size() == MAX_PIECE_SEGMENTS) {
                pieces.add(Piece.whole(small));
                small.clear();
                smallRows = 0;
            }
            small.add(segment);
            smallRows += segment.rows();
        }
        if (!small.isEmpty()) {
            pieces.add(Piece.whole(small));
        }
        return pieces;
    }

    /**
     * What a cell that holds a piece runs for it.
     *
     * @param usual whether it is the cell that usually reads the piece, and so caches it
     * @param lenderOf where that cell finds a segment of one of the other tables
     * @param limit the most rows to give
     */
    public Fragment fragment(Piece piece, boolean usual, Function<String, CellInfo> lenderOf, OptionalLong limit) {
        Fragment whole = Objects.requireNonNull(template);
        List<Fragment.Part> parts = new ArrayList<>();
        Map<String, CellInfo> lenders = new HashMap<>();
        for (Fragment.Part part : whole.parts()) {
            if (!(part instanceof TableRead read)) {
                parts.add(part);
            } else if (read.tableId() == driving.table().definition().id()) {
                parts.addAll(partsFor(piece, read, usual ? read.flashCache() : FlashCachePolicy.BYPASS));
            } else {
                read.segments().forEach(file -> lenders.put(file.id(), lenderOf.apply(file.id())));
                parts.add(narrowed(read, read.flashCache(), read.columnIds(), read.segments()));
            }
        }
        limit.ifPresent(rows -> {
            parts.add(0, new Fragment.Text("SELECT * FROM ("));
            parts.add(new Fragment.Text(") LIMIT " + rows));
        });
        return new Fragment(parts, whole.javaCalls(), lenders);
    }

    private static List<Fragment.Part> partsFor(Piece piece, TableRead read, FlashCachePolicy cache) {
        List<TableRead.SegmentFile> files =
                piece.segments().stream().map(TableRead.SegmentFile::of).toList();
        if (piece.to == Long.MAX_VALUE) {
            return List.of(narrowed(read, cache, read.columnIds(), files));
        }
        List<Integer> columnIds = Stream.concat(read.columnIds().stream(), Stream.of(RowAddress.POSITION.id()))
                .distinct()
                .toList();
        return List.of(
                new Fragment.Text("(SELECT * FROM "),
                narrowed(read, cache, columnIds, files),
                new Fragment.Text(" WHERE " + TableRead.columnName(RowAddress.POSITION.id()) + " BETWEEN " + piece.from
                        + " AND " + (piece.to - 1) + ")"));
    }

    /** It names no other segments, since every ticket would repeat them. */
    private static TableRead narrowed(
            TableRead read, FlashCachePolicy cache, List<Integer> columnIds, List<TableRead.SegmentFile> files) {
        return new TableRead(read.tableId(), cache, read.columnTypes(), columnIds, files, Set.of());
    }
}
