package dev.granary.backup.transport;

import com.google.protobuf.ByteString;
import dev.granary.backup.Warehouse;
import dev.granary.backup.job.Job;
import dev.granary.backup.store.Store;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.transport.Cargo;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a bundle, or brings one that it has written up to date. The manifest comes last, and makes it complete. */
final class BundleWriter {
    /** Says which warehouse may finish the bundle. */
    private static final String OWNER_FILE = "warehouse-id";

    private static final Pattern OF_SEGMENT = Pattern.compile("[0-9a-f]{32}\\.(parquet|deleted\\.csv)");

    private final Warehouse warehouse;
    private final Store store;
    private final String warehouseId;
    private final Job job;
    private final Set<String> copiedIds = new HashSet<>();

    BundleWriter(Warehouse warehouse, Store store, Job job) {
        this.warehouse = warehouse;
        this.store = store;
        this.warehouseId = warehouse.feed().extent().getDatabaseId();
        this.job = job;
    }

    /** The complete bundle that is there now. */
    Optional<Bundle> existing() {
        return store.size(Manifest.FILE).map(size -> new Bundle(store));
    }

    boolean isOwn(Manifest manifest) {
        return manifest.warehouseId().equals(warehouseId);
    }

    /** The caller has made sure that no complete bundle is there which must be kept. */
    void write(Cargo cargo, long scn, String jobKey, @Nullable String partition) {
        claim();
        List<Segment> missing = cargo.segments().stream()
                .filter(segment -> !copiedIds.contains(segment.id()))
                .toList();
        job.step("Copying", Summary.bytesOf(missing));
        job.forEach(
                missing, segment -> warehouse.read(segment, file -> store.put(Bundle.dataFile(segment), file), job));
        missing.forEach(segment -> copiedIds.add(segment.id()));

        Map<String, String> sha256 = new ConcurrentSkipListMap<>();
        job.forEach(
                cargo.segments().stream()
                        .filter(segment -> !segment.deleted().isEmpty())
                        .toList(),
                segment -> put(Bundle.deletedFile(segment), DeletedRows.encode(segment.deleted()), sha256));
        put(ReadScript.FILE, ByteString.copyFromUtf8(ReadScript.of(cargo)), sha256);
        Cargo contents = cargo.withSegments(segment -> segment.withDeleted(DeletionVector.NONE));
        ByteString manifest =
                new Manifest(warehouseId, scn, Instant.now().toString(), jobKey, partition, contents, sha256).encode();
        store.put(Manifest.FILE, manifest::writeTo);
        removeAllBut(cargo, sha256.keySet());
    }

    /** Opens the bundle as an import would, which reads all but its Parquet files. */
    Bundle readBack(Cargo written) {
        Bundle bundle = new Bundle(store);
        if (!bundle.cargo().equals(written)) {
            throw new GranaryException(
                    ErrorCode.INVALID_BUNDLE,
                    "The bundle in %s does not read back as it was written".formatted(store.location()));
        }
        return bundle;
    }

    GranaryException occupied(String by) {
        return new GranaryException(
                ErrorCode.FILE_EXISTS,
                "%s holds %s, and is never overwritten. Name an empty place".formatted(store.location(), by));
    }

    private void claim() {
        ByteString own = ByteString.copyFromUtf8(warehouseId + "\n");
        boolean begun = store.size(OWNER_FILE).isPresent();
        if (!begun) {
            if (!store.list("").isEmpty() || !store.list(Bundle.DATA_FOLDER).isEmpty()) {
                throw occupied("other files");
            }
            store.putIfAbsent(OWNER_FILE, own);
        }
        if (!store.read(OWNER_FILE).equals(Optional.of(own))) {
            throw occupied("a bundle that another warehouse has begun");
        } else if (begun) {
            store.deleteDrafts(Bundle.DATA_FOLDER);
        }
    }

    private void put(String name, ByteString bytes, Map<String, String> sha256) {
        store.put(name, bytes::writeTo);
        sha256.put(name, Manifest.sha256Of(bytes));
    }

    /** An earlier attempt may have copied segments that have since been merged. */
    private void removeAllBut(Cargo cargo, Set<String> smallFiles) {
        Set<String> kept = new HashSet<>(smallFiles);
        cargo.segments().forEach(segment -> kept.add(Bundle.dataFile(segment)));
        for (Store.Entry file : store.list(Bundle.DATA_FOLDER)) {
            if (OF_SEGMENT.matcher(file.name()).matches() && !kept.contains(file.key())) {
                store.delete(file.key());
            }
        }
    }
}
