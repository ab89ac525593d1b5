package dev.granary.backup.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.transport.Cargo;
import dev.granary.model.transport.CargoRules;
import dev.granary.protocol.codec.ModelCodec;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle says of itself. It holds no paths: the names of files follow from the ids of segments.
 *
 * @param jobKey names the job that wrote it, and is the id of an archive's commit
 * @param partition for an archive, the partition or subpartition
 * @param contents whose segments have no deletion vectors; those are files of their own
 * @param sha256 by file name, for all but the Parquet files, whose checksums are their segments'
 */
record Manifest(
        String warehouseId,
        long scn,
        String written,
        String jobKey,
        @Nullable String partition,
        Cargo contents,
        Map<String, String> sha256) {
    static final String FILE = "manifest.json";
    static final int MAX_BYTES = 256 << 20;

    /** Raise it with any change to the bundle that an older Granary could not read. */
    private static final int VERSION = 1;

    private static final int MAX_HEAD_BYTES = 200;
    private static final Pattern VERSIONED = Pattern.compile("\\{\"granaryBundle\":([0-9]{1,9}),");
    private static final Pattern HEAD = Pattern.compile(VERSIONED + "\"sha256\":\"([0-9a-f]{64})\",\"manifest\":\n");
    private static final ByteString TAIL = ByteString.copyFromUtf8("\n}\n");

    /** One JSON document of three lines. The first has the checksum of the second, so one write completes a bundle. */
    ByteString encode() {
        ByteString body = ModelCodec.encode(this);
        ByteString whole = ByteString.copyFromUtf8(
                        "{\"granaryBundle\":" + VERSION + ",\"sha256\":\"" + sha256Of(body) + "\",\"manifest\":\n")
                .concat(body)
                .concat(TAIL);
        if (whole.size() > MAX_BYTES) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The manifest would be larger than 256 MiB; export fewer tablespaces or partitions at a time");
        }
        return whole;
    }

    /** Throws {@link IllegalArgumentException}, with a message that can follow the file's name. */
    static Manifest decode(ByteString bytes) {
        String start =
                bytes.substring(0, Math.min(bytes.size(), MAX_HEAD_BYTES)).toString(ISO_8859_1);
        Matcher version = VERSIONED.matcher(start);
        if (!version.lookingAt()) {
            throw new IllegalArgumentException("is not the manifest of a bundle");
        } else if (Integer.parseInt(version.group(1)) != VERSION) {
            throw new IllegalArgumentException("is of version %s, and this Granary reads version %d; upgrade it"
                    .formatted(version.group(1), VERSION));
        }
        Matcher head = HEAD.matcher(start);
        ByteString body = head.lookingAt() && bytes.size() >= head.end() + TAIL.size() && bytes.endsWith(TAIL)
                ? bytes.substring(head.end(), bytes.size() - TAIL.size())
                : ByteString.EMPTY;
        if (body.isEmpty() || !sha256Of(body).equals(head.group(2))) {
            throw new IllegalArgumentException("has been cut or altered");
        }
        try {
            Manifest manifest = ModelCodec.decode(body, Manifest.class);
            Objects.requireNonNull(manifest.warehouseId());
            Objects.requireNonNull(manifest.jobKey());
            Objects.requireNonNull(manifest.sha256());
            CargoRules.check(manifest.contents());
            return manifest;
        } catch (IllegalArgumentException wrong) {
            throw new IllegalArgumentException("is not valid: " + wrong.getMessage(), wrong);
        } catch (RuntimeException unreadable) {
            boolean newer = GranaryException.from(unreadable).code() == ErrorCode.INVALID_CONFIGURATION;
            throw new IllegalArgumentException(
                    newer
                            ? "was written by a newer Granary; upgrade this one"
                            : "has contents that this Granary cannot read",
                    unreadable);
        }
    }

    static String sha256Of(ByteString bytes) {
        return Hashing.sha256().hashBytes(bytes.asReadOnlyByteBuffer()).toString();
    }
}
