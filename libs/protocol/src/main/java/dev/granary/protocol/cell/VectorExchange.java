package dev.granary.protocol.cell;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.DeletionVector;
import dev.granary.protocol.arrow.ChunkCall;
import dev.granary.protocol.wire.CellWire;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gets deletion vectors to a cell. A short one travels in the request. A longer one is only named there, and is sent if
 * the cell asks for it, so a query's fixed cost does not grow with the number of deleted rows.
 */
public final class VectorExchange {
    private static final int INLINE_ROWS = 64;
    private static final long REMEMBERED_BYTES = 32 << 20;
    private static final int ENTRY_BYTES = 256;

    private record Name(String digest, boolean committed) {
        static Name of(CellWire.Deletions wire) {
            return new Name(wire.getDigest(), wire.getCommitted());
        }
    }

    private final Cache<Name, DeletionVector> remembered = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(REMEMBERED_BYTES)
            .weigher((Name name, DeletionVector vector) -> ENTRY_BYTES + vector.bytes())
            .build();

    static CellWire.Deletions describe(DeletionVector vector) {
        CellWire.Deletions.Builder wire = CellWire.Deletions.newBuilder().setCommitted(vector.isCommitted());
        return (isInline(vector) ? wire.setPositions(bytesOf(vector)) : wire.setDigest(vector.digest())).build();
    }

    /** By digest, the vectors that a fragment's request only names. */
    static Map<String, DeletionVector> namedBy(Fragment fragment) {
        Map<String, DeletionVector> named = new HashMap<>();
        for (Fragment.Part part : fragment.parts()) {
            if (part instanceof TableRead read) {
                Stream.concat(Stream.of(read), read.star().arrangement().dimensions())
                        .flatMap(table -> table.segments().stream())
                        .map(TableRead.SegmentFile::deleted)
                        .filter(deleted -> !isInline(deleted))
                        .forEach(deleted -> named.put(deleted.digest(), deleted));
            }
        }
        return named;
    }

    /** The caller's part, which follows its request. */
    static void supply(Fragment fragment, ChunkCall call) {
        Map<String, DeletionVector> named = namedBy(fragment);
        if (named.isEmpty()) {
            return;
        }
        try {
            for (String digest :
                    CellWire.WantedVectors.parseFrom(call.receive()).getDigestsList()) {
                call.send(bytesOf(Objects.requireNonNull(named.get(digest))));
            }
        } catch (InvalidProtocolBufferException garbled) {
            throw GranaryException.from(garbled);
        }
    }

    /** The cell's part. Returns what turns each of the request's descriptions into its vector. */
    public Function<CellWire.Deletions, DeletionVector> receive(CellWire.ExecuteRequest request, ChunkCall call) {
        Set<Name> named = new LinkedHashSet<>();
        for (CellWire.FragmentPart part : request.getPartsList()) {
            StarWire.segmentsOf(part.getRead())
                    .map(CellWire.SegmentFile::getDeleted)
                    .filter(CellWire.Deletions::hasDigest)
                    .forEach(deleted -> named.add(Name.of(deleted)));
        }
        Map<Name, DeletionVector> known = new HashMap<>();
        if (!named.isEmpty()) {
            known.putAll(remembered.getAllPresent(named));
            named.removeAll(known.keySet());
            call.send(CellWire.WantedVectors.newBuilder()
                    .addAllDigests(named.stream().map(Name::digest).toList())
                    .build()
                    .toByteString());
            for (Name name : named) {
                DeletionVector vector = decode(call.receive(), name.committed());
                known.put(name, vector);
                remembered.put(name, vector);
            }
        }
        return wire -> wire.hasDigest()
                ? Objects.requireNonNull(known.get(Name.of(wire)))
                : decode(wire.getPositions(), wire.getCommitted());
    }

    private static boolean isInline(DeletionVector vector) {
        return vector.count() <= INLINE_ROWS;
    }

    static ByteString bytesOf(DeletionVector vector) {
        return UnsafeByteOperations.unsafeWrap(vector.encode());
    }

    public static DeletionVector decode(ByteString bytes, boolean committed) {
        try {
            return DeletionVector.decode(bytes.asReadOnlyByteBuffer(), committed);
        } catch (IOException garbled) {
            throw GranaryException.from(garbled);
        }
    }
}
