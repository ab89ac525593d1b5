package dev.granary.sql.star;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.WarehouseState;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.ScanLocations;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;

/** For one execution: how each table is arranged, and what its join indexes were found good for. */
public final class StarJoins {
    private final WarehouseState state;
    private final ScanLocations locations;
    private final SessionSettings settings;
    private final Map<Long, Arrangement> arrangements = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    public StarJoins(WarehouseState state, ScanLocations locations, SessionSettings settings) {
        this.state = state;
        this.locations = locations;
        this.settings = settings;
    }

    /** What finds the shortcuts of a fragment, if any of its tables has a join index. */
    public Optional<Shortcuts> shortcutsFor(RelNode fragment) {
        return settings.uses(Optimization.STAR_TRANSFORMATION_ENABLED)
                        && Relations.scans(fragment).stream()
                                .anyMatch(scan -> !arrangementOf(scan).codings().isEmpty())
                ? Optional.of(new Shortcuts(this, locations))
                : Optional.empty();
    }

    /** What the read of a scan is to say. */
    public Star starOf(Scan scan, List<Star.Joined> joined) {
        Arrangement arrangement = arrangementOf(scan);
        Map<String, CellInfo> lenders = new HashMap<>();
        arrangement
                .dimensions()
                .flatMap(read -> read.segments().stream())
                .forEach(file -> state.placement().cellsOf(file.id()).stream()
                        .findFirst()
                        .ifPresent(cell -> lenders.put(file.id(), cell)));
        return new Star(arrangement, lenders, joined);
    }

    /** For EXPLAIN PLAN. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    void note(Scan facts, String verb, List<Scan> dimensions) {
        if (!dimensions.isEmpty()) {
            notes.add("STAR TRANSFORMATION: %s %s %s by a join index"
                    .formatted(
                            facts.table().name().name(),
                            verb,
                            dimensions.stream()
                                    .map(scan -> scan.table().name().name())
                                    .distinct()
                                    .collect(Collectors.joining(", "))));
        }
    }

    Arrangement arrangementOf(Scan scan) {
        Table table = locations.choiceOf(scan).table();
        FlashCachePolicy policy = table.definition().flashCache();
        boolean cached = settings.uses(Optimization.CELL_FLASH_CACHE)
                && policy != FlashCachePolicy.NONE
                && policy != FlashCachePolicy.BYPASS;
        return !cached
                        || table.definition()
                                .declarations()
                                .attributes()
                                .findAny()
                                .isEmpty()
                ? Arrangement.NONE
                : arrangements.computeIfAbsent(table.definition().id(), id -> Arranger.of(state, table));
    }
}
