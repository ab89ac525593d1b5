package dev.granary.catalog.audit;

import dev.granary.catalog.store.AuditStore;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.channel.Warnings;
import dev.granary.protocol.wire.AuditAppended;
import dev.granary.protocol.wire.AuditBatch;
import dev.granary.protocol.wire.AuditPage;
import dev.granary.protocol.wire.AuditQuery;
import dev.granary.protocol.wire.AuditServiceGrpc;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@link AuditStore} over gRPC. */
public final class AuditService extends AuditServiceGrpc.AuditServiceImplBase implements AutoCloseable {
    private static final Duration DEFAULT_RETENTION = Duration.ofDays(400);
    private static final long MAX_DEFAULT_BYTES = 4L << 30;
    private static final int REMEMBERED_BATCHES = 10_000;
    private static final Duration TRIM_PAUSE = Duration.ofSeconds(1);

    private final Path folder;
    private final Duration retention;
    private final long maxBytes;
    private final Set<String> appended = new LinkedHashSet<>();
    private @Nullable AuditStore store;
    private long trimmedAt = System.nanoTime();

    /** By default the trail takes no more than a quarter of its disk, which the catalog needs too. */
    public AuditService(Path folder, Optional<Duration> retention, Optional<Long> maxBytes) {
        this.folder = folder;
        this.retention = retention.orElse(DEFAULT_RETENTION);
        this.maxBytes =
                maxBytes.orElse(Math.min(MAX_DEFAULT_BYTES, folder.toFile().getTotalSpace() / 4));
    }

    @Override
    public synchronized void append(AuditBatch batch, StreamObserver<AuditAppended> caller) {
        Statuses.answer(caller, () -> {
            if (System.nanoTime() - trimmedAt > TRIM_PAUSE.toNanos()) {
                trimmedAt = System.nanoTime();
                if (store().trim(System.currentTimeMillis() - retention.toMillis(), maxBytes)) {
                    Warnings.log(
                            "The audit trail is over granary.audit.max-size, so its oldest records are being deleted");
                }
            }
            if (!appended.contains(batch.getId())) {
                store().append(batch.getLinesList());
                appended.add(batch.getId());
            }
            if (appended.size() > REMEMBERED_BATCHES) {
                appended.remove(appended.iterator().next());
            }
            return AuditAppended.getDefaultInstance();
        });
    }

    @Override
    public void read(AuditQuery query, StreamObserver<AuditPage> caller) {
        Statuses.answer(
                caller,
                () -> AuditPage.newBuilder().addAllLines(store().read(query)).build());
    }

    /** Opened on first use, so that it slows no start. */
    private synchronized AuditStore store() {
        if (store == null) {
            store = new AuditStore(folder);
        }
        return store;
    }

    @Override
    public synchronized void close() {
        if (store != null) {
            store.close();
        }
    }
}
