package dev.granary.protocol.encryption;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.model.catalog.KeyRing;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import dev.granary.model.encryption.SealedText;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens the warehouse's keys with a process's master keys, and holds them in memory from then on. */
public final class OpenKeys {
    public static final OpenKeys NONE = new OpenKeys(KeyFile.NONE, () -> KeyRing.EMPTY);

    private final KeyFile file;
    private final Supplier<KeyRing> ring;
    private final Map<String, AesKey> opened = new ConcurrentHashMap<>();

    /** @param ring gives the latest, and is asked only for a key that is not open yet */
    public OpenKeys(KeyFile file, Supplier<KeyRing> ring) {
        this.file = file;
        this.ring = ring;
    }

    /** Throws unless the key can be opened. */
    public void require(String keyId) {
        open(keyId);
    }

    /** The key of a segment's file. */
    public AesKey of(Seal seal) {
        return open(seal.keyId()).derive("segment " + seal.salt());
    }

    public SealedText seal(String keyId, String secret) {
        return new SealedText(keyId, encrypt(open(keyId).derive("text"), secret.getBytes(UTF_8)));
    }

    public String unseal(SealedText secret) {
        return new String(decrypt(open(secret.keyId()).derive("text"), secret.text()), UTF_8);
    }

    /** Throws unless the file opens the key as it stands, and holds the key in memory if so. */
    public void requireInFile(KeyRing given, String keyId) {
        opened.put(keyId, unwrap(given, keyId));
    }

    /**
     * The ring with a new current key, and with the others put under the newest master key.
     *
     * @param needed those that must not stay under a master key that is missing
     * @param forced whether a key may come from memory. A file that has lost a line may well be the wrong file
     */
    public KeyRing rotated(KeyRing old, Predicate<DataKey> needed, boolean forced, long nowMillis) {
        KeyFile.Master master = file.newest();
        Map<String, DataKey> keys = new LinkedHashMap<>();
        for (DataKey key : old.keys()) {
            try {
                AesKey clear = forced ? open(key.id()) : unwrap(old, key.id());
                keys.put(key.id(), wrap(key.id(), clear, master, key.createdMillis(), key.origin()));
            } catch (GranaryException missing) {
                if (needed.test(key)) {
                    throw missing;
                }
                keys.put(key.id() + " " + key.masterId(), key);
            }
        }
        String id = AesKey.newName();
        keys.put(id, wrap(id, AesKey.random(), master, nowMillis, null));
        return new KeyRing(List.copyOf(keys.values()));
    }

    private AesKey open(String keyId) {
        AesKey key = opened.get(keyId);
        if (key == null) {
            key = unwrap(ring.get(), keyId);
            opened.put(keyId, key);
        }
        return key;
    }

    private static DataKey wrap(
            String id, AesKey key, KeyFile.Master master, long createdMillis, DataKey.@Nullable Origin origin) {
        return new DataKey(
                id, master.id(), encrypt(master.key().derive("wrap " + id), key.bytes()), createdMillis, origin);
    }

    private AesKey unwrap(KeyRing given, String keyId) {
        GranaryException failure =
                new GranaryException(ErrorCode.KEY_UNAVAILABLE, "The warehouse has no encryption key " + keyId);
        for (DataKey key : given.keys()) {
            try {
                if (key.id().equals(keyId)) {
                    return unwrap(key);
                }
            } catch (GranaryException missing) {
                failure = missing;
            }
        }
        throw failure;
    }

    private AesKey unwrap(DataKey key) {
        return new AesKey(decrypt(file.find(key.masterId()).key().derive("wrap " + key.id()), key.wrapped()));
    }

    private static String encrypt(AesKey key, byte[] clear) {
        return Base64.getEncoder().encodeToString(key.encrypt(clear));
    }

    private static byte[] decrypt(AesKey key, String sealed) {
        return key.decrypt(Base64.getMimeDecoder().decode(sealed))
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.KEY_UNAVAILABLE,
                        "A key or a secret in the catalog has been altered, and cannot be decrypted"));
    }
}
