package dev.granary.coordinator.statement;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.TableAsOfRequest;
import dev.granary.sql.plan.PastTables;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * The past of one statement's snapshot. The statement's placement names the segments of every SCN that the catalog
 * still serves, and its pin keeps their files.
 */
public final class Flashback implements PastTables {
    private final LifecycleClient catalog;
    private final long currentScn;

    Flashback(LifecycleClient catalog, long currentScn) {
        this.catalog = catalog;
        this.currentScn = currentScn;
    }

    @Override
    public Table asOf(TableDefinition table, Datum point) {
        Table past = catalog.tableAsOf(request(point).setTableId(table.id()).build())
                .filter(found -> found.definition().version() == table.version())
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.DEFINITION_CHANGED,
                        "Table %s was created or altered after the point that AS OF names".formatted(table.name())));
        // Old segments, perhaps of other widths, must not push today's out of the flash cache.
        return past.withFlashCache(FlashCachePolicy.BYPASS);
    }

    /** Empty if it did not exist then, or that is too long ago. */
    public Optional<Table> find(long tableId, long scn) {
        try {
            return catalog.tableAsOf(TableAsOfRequest.newBuilder()
                    .setTableId(tableId)
                    .setScn(scn)
                    .build());
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.SNAPSHOT_TOO_OLD && failure.code() != ErrorCode.INVALID_SNAPSHOT) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    private TableAsOfRequest.Builder request(Datum point) {
        if (point instanceof Datum.Decimal) {
            return TableAsOfRequest.newBuilder().setScn(PastTables.scnOf(point, currentScn));
        } else if (point instanceof Datum.Moment moment) {
            Instant time = moment.value().toInstant(ZoneOffset.UTC);
            if (time.isAfter(Instant.now())) {
                throw invalid("The time " + time + " has not come yet; the warehouse's clock is UTC");
            }
            return TableAsOfRequest.newBuilder().setScn(currentScn).setTime(time.toString());
        }
        throw invalid("AS OF needs an SCN or a time, not NULL");
    }

    private static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_SNAPSHOT, message);
    }
}
