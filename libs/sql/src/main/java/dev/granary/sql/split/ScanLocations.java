package dev.granary.sql.split;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Placement;
import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** For one execution: which segments each scan reads, and on which cell it reads each. */
public final class ScanLocations {
    private static final long MAX_DUPLICATED_BYTES = 256L << 20;
    private static final double MIN_SHARED_ROWS = 1_000_000;

    private final Placement placement;
    private final Function<Scan, ScanChoice> chooser;
    private final IdentityHashMap<Scan, ScanChoice> choices = new IdentityHashMap<>();
    private final IdentityHashMap<Scan, Map<CellInfo, List<Segment>>> located = new IdentityHashMap<>();
    private final Set<Scan> duplicated = Collections.newSetFromMap(new IdentityHashMap<>());

    public ScanLocations(Placement placement, Function<Scan, ScanChoice> chooser) {
        this.placement = placement;
        this.chooser = chooser;
    }

    public ScanChoice choiceOf(Scan scan) {
        return choices.computeIfAbsent(scan, chooser);
    }

    /** Has a scan read only what a stricter one of its table would. */
    public void narrow(Scan scan, Scan stricter) {
        choices.put(scan, choiceOf(stricter));
        located.remove(scan);
    }

    /** Decides which of a query's tables are duplicated, and whether idle cells help with the rest. */
    public void arrange(List<Scan> scans, SessionSettings settings) {
        if (!settings.uses(Optimization.CELL_OFFLOAD_PROCESSING)) {
            return;
        }
        if (scans.size() > 1 && settings.uses(Optimization.DUPLICATED_TABLES)) {
            scans.stream().filter(scan -> isSmall(choiceOf(scan).table())).forEach(duplicated::add);
        }
        List<Scan> others = scans.stream().filter(scan -> !isDuplicated(scan)).toList();
        // Two spread tables gain more from staying where their partitions meet.
        if (others.size() == 1 && settings.uses(Optimization.GRANULES)) {
            Scan only = others.get(0);
            located.put(only, Granules.share(segmentsByCell(only), placement, settings.threshold(MIN_SHARED_ROWS)));
        }
    }

    /** Has any one cell read all of these scans, wherever their segments are. */
    public void readWhole(List<Scan> scans) {
        duplicated.addAll(scans);
    }

    /** Whether any cell can read all of the scan, from copies that it borrows and caches. */
    public boolean isDuplicated(Scan scan) {
        return duplicated.contains(scan);
    }

    public Map<CellInfo, List<Segment>> segmentsByCell(Scan scan) {
        return located.computeIfAbsent(
                scan,
                absent -> choiceOf(scan).segments().stream()
                        .collect(Collectors.groupingBy(
                                segment -> readerOf(segment.id()), LinkedHashMap::new, Collectors.toList())));
    }

    /** The cell that usually reads a segment, and so caches it. */
    public CellInfo readerOf(String segmentId) {
        return placement.cellsOf(segmentId).get(0);
    }

    /** The partition keys, as columns that decide a row's cell. */
    Map<Integer, Spread> keysOf(Scan scan) {
        Map<String, CellInfo> readOn = new HashMap<>();
        segmentsByCell(scan).forEach((cell, segments) -> segments.forEach(segment -> readOn.put(segment.id(), cell)));
        ScanChoice choice = choiceOf(scan);
        Map<Integer, Spread> keys = new HashMap<>();
        for (int level = 0;
                level < choice.table().definition().partitioning().levels().size();
                level++) {
            Spread.of(choice, level, readOn)
                    .ifPresent(spread -> keys.put(
                            scan.table()
                                    .indexOf(spread.division().keyColumnIds().get(0)),
                            spread));
        }
        return keys;
    }

    /** The same segments with no conditions, for when the cells are to filter nothing. */
    Scan unfiltered(Scan scan) {
        ScanChoice choice = choiceOf(scan);
        Scan bare = scan.where(List.of());
        choices.put(
                bare,
                new ScanChoice(
                        choice.table(), choice.partitions(), choice.segments(), Set.of(), choice.bytesEligible()));
        return bare;
    }

    /** A table that its owner has partitioned, or keeps out of the flash cache, is meant to stay where it is. */
    public static boolean isSmall(Table table) {
        FlashCachePolicy policy = table.definition().flashCache();
        return table.definition().partitioning().levels().isEmpty()
                && (policy == FlashCachePolicy.DEFAULT || policy == FlashCachePolicy.KEEP)
                && table.segments().stream().mapToLong(Segment::bytes).sum() <= MAX_DUPLICATED_BYTES;
    }
}
