package dev.granary.coordinator.encryption;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.encryption.Seal;
import dev.granary.model.encryption.SealedText;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.ReplaceKeys;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.encryption.KeyFile;
import dev.granary.protocol.encryption.OpenKeys;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A coordinator's hold on the warehouse's keys. The first is made when something is first encrypted. */
public final class WarehouseKeys {
    private static final Logger LOG = Logger.getLogger(WarehouseKeys.class);

    private final Catalog catalog;
    private final KeyFile file;
    private final OpenKeys keys;

    public WarehouseKeys(Catalog catalog, KeyFile file) {
        this.catalog = catalog;
        this.file = file;
        this.keys = new OpenKeys(file, () -> KeyRing.of(catalog.current().snapshot()));
    }

    public boolean hasMasterKey() {
        return file.isSet();
    }

    /** The key for a leaf's new segments; null if they are not to be encrypted. */
    public @Nullable DataKey forLeaf(TableDefinition table, Partition leaf) {
        return Encryption.covers(catalog.known().snapshot(), table, leaf) ? current() : null;
    }

    /** Whether any of a table is encrypted. If so, a coordinator that does not encrypt its temporary files refuses. */
    public boolean cover(TableDefinition table) {
        boolean encrypted = Encryption.coversAny(catalog.known().snapshot(), table);
        if (encrypted && !hasMasterKey()) {
            current();
        }
        return encrypted;
    }

    /** The key for new data, which is known to open. */
    public DataKey current() {
        DataKey key = KeyRing.of(catalog.known().snapshot()).current().orElseGet(this::first);
        keys.require(key.id());
        return key;
    }

    /** Cells could read the rows, but a coordinator without the key would not encrypt its temporary files. */
    public void requireReadable(List<Segment> segments) {
        for (Segment segment : segments) {
            Seal seal = segment.seal();
            if (seal != null) {
                keys.require(seal.keyId());
            }
        }
    }

    /** Whether a statement can have met with encrypted values. */
    public boolean areInUse() {
        return file.isSet() && !KeyRing.of(catalog.known().snapshot()).keys().isEmpty();
    }

    public SealedText seal(String secret) {
        return keys.seal(current().id(), secret);
    }

    public String unseal(SealedText secret) {
        return keys.unseal(secret);
    }

    /** The link with its password in the clear. */
    public DatabaseLink unseal(DatabaseLink link) {
        SealedText password = link.sealedPassword();
        return password == null ? link : link.withPassword(unseal(password), null);
    }

    /** Says so while the file lacks a master key that a restart would need. It keeps the keys that do open, for SET KEY FORCE. */
    public void checkFile() {
        Set<String> faults = new TreeSet<>();
        try {
            KeyRing ring = KeyRing.of(catalog.known().snapshot());
            for (DataKey key : ring.keys()) {
                try {
                    keys.requireInFile(ring, key.id());
                } catch (GranaryException missing) {
                    if (key.origin() == null) {
                        faults.add(String.valueOf(missing.getMessage()));
                    }
                }
            }
        } catch (GranaryException catalogAway) {
            return;
        }
        faults.forEach(fault -> LOG.error(fault
                + ". If that line is lost, DO NOT STOP this process: run ADMINISTER KEY MANAGEMENT SET KEY FORCE"));
    }

    /** Gives the warehouse a new key, and puts the others under the newest master key. */
    ReplaceKeys rotation(Snapshot snapshot, boolean forced) {
        KeyRing ring = KeyRing.of(snapshot);
        // Flashback, archives and open transactions may need any of its own.
        Predicate<DataKey> needed = key -> (key.origin() == null && !forced) || isNeeded(key, snapshot);
        return new ReplaceKeys(ring, keys.rotated(ring, needed, forced, System.currentTimeMillis()));
    }

    private static boolean isNeeded(DataKey key, Snapshot snapshot) {
        Stream<Segment> segments = snapshot.tables().values().stream().flatMap(table -> table.segments().stream());
        return KeyRing.of(snapshot).neededBy(segments).keys().contains(key)
                || snapshot.objects(CatalogObject.Namespace.DATABASE_LINK, DatabaseLink.class)
                        .flatMap(link -> Stream.ofNullable(link.sealedPassword()))
                        .anyMatch(password -> password.keyId().equals(key.id()));
    }

    /** Imported keys stay as they are, whether or not they can be opened. */
    private ReplaceKeys firstKey(Snapshot snapshot) {
        KeyRing ring = KeyRing.of(snapshot);
        return new ReplaceKeys(
                ring,
                keys.rotated(KeyRing.EMPTY, key -> true, false, System.currentTimeMillis())
                        .adopting(ring));
    }

    private DataKey first() {
        Snapshot snapshot = catalog.current().snapshot();
        try {
            if (KeyRing.of(snapshot).current().isEmpty()) {
                catalog.commit(
                        new Commit(UUID.randomUUID().toString(), "", List.of(), List.of(firstKey(snapshot)), Map.of()));
            }
        } catch (GranaryException failure) {
            // Another session's key is as good.
            if (failure.code() != ErrorCode.CONCURRENT_CHANGE) {
                throw failure;
            }
        }
        return KeyRing.of(catalog.current().snapshot()).current().orElseThrow();
    }
}
