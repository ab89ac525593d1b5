package dev.granary.model.catalog;

import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import dev.granary.model.segment.Segment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Every key that the warehouse has had. None ever leaves, since the past and bundles may still need it.
 *
 * @param keys an imported one is there once for each master key under which it has arrived
 */
public record KeyRing(List<DataKey> keys) implements CatalogObject {
    public static final KeyRing EMPTY = new KeyRing(List.of());
    private static final ObjectName NAME = new ObjectName("", "KEYS");

    public KeyRing {
        keys = List.copyOf(keys);
    }

    public static KeyRing of(Snapshot snapshot) {
        return snapshot.object(Namespace.KEYS, NAME, KeyRing.class).orElse(EMPTY);
    }

    /** The key for new data, which is never another warehouse's. */
    public Optional<DataKey> current() {
        return keys.stream().filter(key -> key.origin() == null).reduce((older, newer) -> newer);
    }

    public Optional<DataKey> find(String id) {
        return keys.stream().filter(key -> key.id().equals(id)).findFirst();
    }

    /** The keys that some of these segments are encrypted under. */
    public KeyRing neededBy(Stream<Segment> segments) {
        Set<String> ids = segments.flatMap(segment -> Stream.ofNullable(segment.seal()))
                .map(Seal::keyId)
                .collect(Collectors.toSet());
        return new KeyRing(keys.stream().filter(key -> ids.contains(key.id())).toList());
    }

    /** With the keys of another warehouse too, which do not take the place of the current one. */
    public KeyRing adopting(KeyRing other) {
        return new KeyRing(Stream.concat(other.keys.stream().filter(this::lacks).map(DataKey::imported), keys.stream())
                .toList());
    }

    /** One of its own does not come back under an old master key. */
    private boolean lacks(DataKey arriving) {
        return keys.stream()
                .noneMatch(key -> key.id().equals(arriving.id())
                        && (key.origin() == null || key.masterId().equals(arriving.masterId())));
    }

    @Override
    public Namespace namespace() {
        return Namespace.KEYS;
    }

    @Override
    public ObjectName name() {
        return NAME;
    }
}
