package dev.granary.operator.warehouse;

import dev.granary.operator.warehouse.api.BackupServiceSpec;
import dev.granary.operator.warehouse.api.CellsSpec;
import dev.granary.operator.warehouse.api.Redundancy;
import dev.granary.operator.warehouse.api.ServiceSpec;
import dev.granary.operator.warehouse.api.TlsSpec;
import dev.granary.operator.warehouse.api.WarehouseDatabase;
import dev.granary.operator.warehouse.api.WarehouseSpec;
import dev.granary.operator.warehouse.api.WarehouseStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A new warehouse of the same size and version as another, without its initial SQL, its resource plan or its public address. */
public final class Likeness {
    private Likeness() {}

    /** With fewer cells than the model's redundancy needs, it has the best that they allow. */
    public static WarehouseDatabase of(
            WarehouseDatabase model,
            ObjectMeta metadata,
            @Nullable Integer cellCount,
            @Nullable BackupServiceSpec backup,
            TlsSpec tls) {
        WarehouseSpec spec = model.getSpec();
        CellsSpec cells = spec.cells();
        int count = Objects.requireNonNullElse(cellCount, cells.count());
        WarehouseStatus status = model.getStatus();
        WarehouseDatabase likeness = new WarehouseDatabase();
        likeness.setMetadata(metadata);
        likeness.setSpec(new WarehouseSpec(
                spec.version() != null || status == null ? spec.version() : status.version(),
                spec.image(),
                count >= spec.redundancy().level().copies()
                        ? spec.redundancy()
                        : count == 1 ? Redundancy.EXTERNAL : Redundancy.NORMAL,
                new CellsSpec(count, cells.storage(), cells.flashCacheSize(), cells.resources(), cells.podTemplate()),
                spec.coordinators(),
                spec.catalog(),
                backup,
                new ServiceSpec("ClusterIP", null),
                tls,
                spec.encryption(),
                spec.networkPolicy(),
                spec.trino(),
                null,
                null));
        return likeness;
    }
}
