package dev.granary.model.cube;

import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.List;

/** Refuses a commit that does anything to a cube's views but refresh or move them, or that leaves them without their cube. */
public final class CubeRules {
    private CubeRules() {}

    public static void check(Snapshot before, Snapshot after) {
        Cube.all(before).forEach(cube -> {
            List<Long> kept = Cube.find(after, cube.name())
                    .map(now -> now.storage().tableIds())
                    .orElse(List.of());
            for (long id : cube.storage().tableIds()) {
                boolean exists = after.tables().containsKey(id);
                if (!kept.contains(id) && exists) {
                    throw new GranaryException(
                            ErrorCode.CONCURRENT_CHANGE, "Cube " + cube.name() + " was rebuilt by another session");
                } else if (kept.contains(id) && !(exists && isLeftAlone(id, before, after))) {
                    throw new GranaryException(
                            ErrorCode.MATERIALIZED_VIEW_IS_READ_ONLY,
                            "Materialized view %s is a part of cube %s; use ALTER CUBE or DROP CUBE"
                                    .formatted(before.table(id).definition().name(), cube.name()));
                }
            }
        });
    }

    @SuppressWarnings("ReferenceEquality") // Snapshots share what a change leaves alone.
    private static boolean isLeftAlone(long id, Snapshot before, Snapshot after) {
        Table old = before.table(id);
        Table now = after.table(id);
        ViewBuild build = ViewBuild.of(after, id).orElse(null);
        if (build == null || !MaterializedView.of(before, id).equals(MaterializedView.of(after, id))) {
            return false;
        } else if (ViewBuild.of(before, id).orElseThrow().number() != build.number()) {
            return !build.origin().believed();
        }
        return old == now
                || (old.definition().name().equals(now.definition().name())
                        && old.definition().columns().equals(now.definition().columns())
                        && old.definition()
                                .declarations()
                                .equals(now.definition().declarations())
                        && old.definition()
                                .partitioning()
                                .levels()
                                .equals(now.definition().partitioning().levels())
                        && ViewBuild.stampOf(old) == ViewBuild.stampOf(now));
    }
}
