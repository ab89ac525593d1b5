package dev.granary.protocol.encryption;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file of master keys, one to a line and the newest last. It is read whenever one is needed, and never written.
 *
 * @param path null where the process has none
 */
public record KeyFile(@Nullable Path path) {
    public static final KeyFile NONE = new KeyFile(null);
    public static final String SETTING = "granary.encryption.key-file";

    private static final int MAX_BYTES = 1 << 20;
    private static final int ID_BYTES = 8;
    private static final Pattern HEX = Pattern.compile("[0-9a-fA-F]{64}");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{43}=");

    record Master(String id, AesKey key) {}

    public static KeyFile of(Function<String, Optional<String>> settings) {
        return new KeyFile(settings.apply(SETTING).map(Path::of).orElse(null));
    }

    /** Whether the process is meant to handle encrypted rows, even if the file cannot be read just now. */
    public boolean isSet() {
        return path != null;
    }

    Master newest() {
        return Iterables.getLast(read());
    }

    Master find(String id) {
        return read().stream()
                .filter(master -> master.id().equals(id))
                .findFirst()
                .orElseThrow(() -> unavailable("does not hold master key %s; add the line that has it".formatted(id)));
    }

    private List<Master> read() {
        if (path == null) {
            throw new GranaryException(
                    ErrorCode.KEY_UNAVAILABLE,
                    "There is no master key. Start the server with --key-file, or set " + SETTING
                            + " on every coordinator and cell");
        }
        List<String> lines;
        try (InputStream file = Files.newInputStream(path)) {
            lines = new String(file.readNBytes(MAX_BYTES), UTF_8)
                    .lines()
                    .map(String::strip)
                    .toList();
        } catch (IOException failure) {
            throw unavailable(failure instanceof NoSuchFileException ? "does not exist" : "cannot be read");
        }
        List<Master> masters = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (!line.isEmpty() && !line.startsWith("#")) {
                AesKey key = new AesKey(bytesOf(line, i + 1));
                masters.add(new Master(HexFormat.of().formatHex(key.derive("id").bytes(), 0, ID_BYTES), key));
            }
        }
        if (masters.isEmpty()) {
            throw unavailable("holds no key; make one with: openssl rand -base64 32");
        }
        return masters;
    }

    private byte[] bytesOf(String line, int number) {
        if (HEX.matcher(line).matches()) {
            return HexFormat.of().parseHex(line);
        } else if (BASE64.matcher(line).matches()) {
            return Base64.getDecoder().decode(line);
        }
        throw unavailable("has something other than 32 bytes in Base64 or hexadecimal on line " + number);
    }

    private GranaryException unavailable(String reason) {
        return new GranaryException(ErrorCode.KEY_UNAVAILABLE, "The key file " + path + " " + reason);
    }
}
