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
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A coordinator's hold on the warehouse's keys. The first is made when something is first encrypted. */
public final class WarehouseKeys {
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
        return file.isSet() && KeyRing.of(catalog.known().snapshot()).current().isPresent();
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

    /** Gives the warehouse a new key, and puts the others under the newest master key. */
    ReplaceKeys rotation(Snapshot snapshot) {
        KeyRing ring = KeyRing.of(snapshot);
        return new ReplaceKeys(ring, keys.rotated(ring, key -> isNeeded(key, snapshot), System.currentTimeMillis()));
    }

    private static boolean isNeeded(DataKey key, Snapshot snapshot) {
        Stream<Segment> segments = snapshot.tables().values().stream().flatMap(table -> table.segments().stream());
        return KeyRing.of(snapshot).neededBy(segments).keys().contains(key)
                || snapshot.objects(CatalogObject.Namespace.DATABASE_LINK, DatabaseLink.class)
                        .flatMap(link -> Stream.ofNullable(link.sealedPassword()))
                        .anyMatch(password -> password.keyId().equals(key.id()));
    }

    private DataKey first() {
        Snapshot snapshot = catalog.current().snapshot();
        try {
            if (KeyRing.of(snapshot).current().isEmpty()) {
                catalog.commit(
                        new Commit(UUID.randomUUID().toString(), "", List.of(), List.of(rotation(snapshot)), Map.of()));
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
