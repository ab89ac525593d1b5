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
 * @param keys the last is the one for new data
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

    public Optional<DataKey> current() {
        return keys.isEmpty() ? Optional.empty() : Optional.of(keys.get(keys.size() - 1));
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
        return new KeyRing(Stream.concat(
                        other.keys.stream().filter(key -> find(key.id()).isEmpty()), keys.stream())
                .toList());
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
