package dev.granary.coordinator.statement;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import java.util.List;
import java.util.stream.Collectors;

/** What a user may still see of an earlier snapshot or result. */
final class EarlierRights {
    private EarlierRights() {}

    /** Refuses to run on an earlier snapshot unless the user may run it now, and would be kept from nothing more now. */
    static void requireStillAllowed(Execution latest, Snapshot earlier) {
        Snapshot now = latest.state().snapshot();
        if (earlier.schemaVersion() == now.schemaVersion()) {
            return;
        }
        latest.check(footprint -> {
            if (footprint.restricted() && !restrictionsOf(earlier).equals(restrictionsOf(now))) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE,
                        "Privileges, policies or views have changed since the snapshot was taken; run the query again");
            }
        });
    }

    /** Whether the user may run it now, with nothing hidden or masked. Nothing records what an earlier result was limited by. */
    static boolean seesEverything(Execution latest) {
        try {
            latest.check(footprint -> {});
            return !latest.footprint().restricted();
        } catch (GranaryException refused) {
            if (refused.code().fault() != ErrorCode.Fault.USER) {
                throw refused;
            }
            return false;
        }
    }

    private static Object restrictionsOf(Snapshot snapshot) {
        return List.of(
                Rights.stampOf(snapshot),
                snapshot.objects(CatalogObject.Namespace.RELATION, View.class).collect(Collectors.toSet()));
    }
}
