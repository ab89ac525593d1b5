package dev.granary.backup.transport;

import dev.granary.backup.Warehouse;
import dev.granary.backup.job.Job;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.GranaryException;
import dev.granary.model.segment.Segment;
import dev.granary.model.transport.Cargo;
import dev.granary.model.transport.CargoRights;
import dev.granary.model.transport.Detachment;
import dev.granary.model.transport.Plan;
import dev.granary.protocol.lifecycle.Pin;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Moves one partition into a bundle. The partition stays in its table, untouched, until the bundle has been read back;
 * then one commit drops it, unless its rows have changed, in which case the bundle is brought up to date first.
 */
final class Archival {
    private final Warehouse warehouse;
    private final Committer committer;
    private final BundleWriter writer;
    private final ObjectName tableName;
    private final String partition;
    private final String user;
    private final Job job;
    private final Set<String> verifiedIds = new HashSet<>();

    Archival(
            Warehouse warehouse,
            Committer committer,
            BundleWriter writer,
            ObjectName tableName,
            String partition,
            String user,
            Job job) {
        this.user = user;
        this.warehouse = warehouse;
        this.committer = committer;
        this.writer = writer;
        this.tableName = tableName;
        this.partition = partition;
        this.job = job;
    }

    Summary run() {
        Pin pin = warehouse.pin();
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    return attempt(pin);
                } catch (GranaryException failure) {
                    Committer.beforeRetry(failure, attempt, job);
                }
            }
        } finally {
            pin.release().run();
        }
    }

    private Summary attempt(Pin pin) {
        String key = Committer.keyOf(job);
        // Read first: an earlier commit that lands after this can drop only the very rows that it shows.
        Snapshot snapshot = warehouse.catalog().current().snapshot();
        Optional<Bundle> earlier = writer.existing();
        if (earlier.isPresent()) {
            Manifest manifest = earlier.get().manifest();
            if (!isOfThisPartition(manifest)) {
                throw writer.occupied("another bundle");
            }
            Optional<Summary> landed = committer.landed(manifest.jobKey());
            if (landed.isPresent() && (manifest.jobKey().equals(key) || isGone(snapshot))) {
                return landed.get();
            } else if (landed.isPresent() || !holdsNothingElse(manifest, snapshot, key)) {
                throw writer.occupied("an earlier archive of " + partition);
            }
        }
        Cargo cargo = new CargoRights(snapshot, user).toExport(Cargo.ofPartition(snapshot, tableName, partition));
        Plan plan = Detachment.plan(snapshot, cargo.tables().get(0).definition().id(), partition);
        writer.write(cargo, snapshot.scn(), key, partition);
        verify(cargo);
        return committer.commit(plan, cargo, Map.of(), pin, job);
    }

    private void verify(Cargo written) {
        List<Segment> unread = written.segments().stream()
                .filter(segment -> !verifiedIds.contains(segment.id()))
                .toList();
        writer.readBack(written).verify(unread, job);
        unread.forEach(segment -> verifiedIds.add(segment.id()));
    }

    private boolean isOfThisPartition(Manifest manifest) {
        List<Cargo.Item> tables = manifest.contents().tables();
        return writer.isOwn(manifest)
                && partition.equals(manifest.partition())
                && tables.size() == 1
                && tables.get(0).definition().name().equals(tableName);
    }

    private boolean isGone(Snapshot snapshot) {
        return snapshot.table(tableName).stream()
                .flatMap(table -> table.definition().partitioning().partitions().stream())
                .noneMatch(leaf ->
                        leaf.name().equals(partition) || leaf.partitionName().equals(partition));
    }

    /**
     * Whether a bundle can be replaced without loss. Its leaves must still be in the table. Unless this job wrote it,
     * so must its segments, as somebody may have taken it for an archive and emptied the partition.
     */
    private static boolean holdsNothingElse(Manifest manifest, Snapshot snapshot, String key) {
        Cargo.Item item = manifest.contents().tables().get(0);
        Table table = snapshot.tables().get(item.definition().id());
        for (Cargo.Rows rows : item.leaves()) {
            Leaf leaf = table == null ? null : table.leaves().get(rows.leafId());
            Set<String> ids = rows.segments().stream().map(Segment::id).collect(Collectors.toSet());
            if (leaf == null
                    || (!manifest.jobKey().equals(key) && leaf.segments(ids).size() < ids.size())) {
                return false;
            }
        }
        return true;
    }
}
