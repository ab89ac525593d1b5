package dev.granary.protocol.encryption;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A key of 256 bits for the JDK's AES-GCM. */
public final class AesKey {
    public static final int BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] bytes;

    AesKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static AesKey random() {
        return new AesKey(randomBytes(BYTES));
    }

    /** A text that no other key or salt has. */
    public static String newName() {
        return HexFormat.of().formatHex(randomBytes(16));
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    /** A key for one purpose, which tells nothing of this one or of those for others. */
    public AesKey derive(String purpose) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(bytes, mac.getAlgorithm()));
            return new AesKey(mac.doFinal(purpose.getBytes(UTF_8)));
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** A random nonce, then the encrypted bytes, then their tag. */
    public byte[] encrypt(byte[] clear) {
        byte[] sealed = Arrays.copyOf(randomBytes(NONCE_BYTES), NONCE_BYTES + clear.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, sealed).doFinal(clear, 0, clear.length, sealed, NONCE_BYTES);
            return sealed;
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Empty if the bytes were altered, or are under another key. */
    public Optional<byte[]> decrypt(byte[] sealed) {
        try {
            return sealed.length < NONCE_BYTES + TAG_BYTES
                    ? Optional.empty()
                    : Optional.of(cipher(Cipher.DECRYPT_MODE, sealed)
                            .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
        } catch (AEADBadTagException wrong) {
            return Optional.empty();
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private Cipher cipher(int mode, byte[] sealed) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(bytes, "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, 0, NONCE_BYTES));
        return cipher;
    }

    private static byte[] randomBytes(int count) {
        byte[] random = new byte[count];
        RANDOM.nextBytes(random);
        return random;
    }
}
