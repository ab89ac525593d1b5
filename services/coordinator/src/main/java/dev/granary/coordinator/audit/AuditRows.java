package dev.granary.coordinator.audit;

import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.model.error.Cancellation;
import dev.granary.model.security.AuditRecord;
import dev.granary.model.type.Width;
import dev.granary.protocol.audit.AuditClient;
import dev.granary.protocol.wire.AuditQuery;
import dev.granary.sql.system.AuditScan;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The rows of UNIFIED_AUDIT_TRAIL, a page at a time. */
public record AuditRows(
        AuditClient client, AuditScan.Search search, List<Integer> positions, List<String> names, List<Width> widths)
        implements SuppliedRows {
    public static void addTo(Features features, AuditTrail trail, AuditClient client) {
        features.source(AuditScan.class, (scan, positions, names, execution) -> {
            trail.flush();
            return new AuditRows(
                    client,
                    scan.search(execution.evaluator()),
                    positions,
                    names,
                    positions.stream()
                            .map(scan.types()::get)
                            .map(DatumBatches::declaredWidth)
                            .toList());
        });
    }

    @Override
    public ArrowReader open(BufferAllocator allocator, Cancellation cancellation) {
        AuditQuery.Builder query = AuditQuery.newBuilder()
                .setFromMillis(search.fromMillis())
                .setUser(search.user())
                .setAction(search.action())
                .setObjectName(search.objectName());
        NavigableMap<Long, AuditRecord> page = new TreeMap<>();
        return new DatumBatches(allocator, names, widths, () -> {
            if (page.isEmpty()) {
                cancellation.throwIfCancelled();
                page.putAll(client.read(query.build()));
            }
            Map.Entry<Long, AuditRecord> next = page.pollFirstEntry();
            if (next == null) {
                return null;
            }
            query.setAfterEntryId(next.getKey());
            return AuditScan.row(new AuditScan.Entry(next.getKey(), next.getValue()), positions);
        });
    }
}
