package dev.granary.coordinator.load.stage;

import dev.granary.protocol.encryption.AesKey;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES in counter mode for one temporary file, which can then be read from anywhere. No place may be written twice. */
final class TempCipher {
    private static final int BLOCK_BYTES = 16;

    private final SecretKeySpec key;

    TempCipher(AesKey key) {
        this.key = new SecretKeySpec(key.bytes(), "AES");
    }

    /** Encrypts or decrypts, in place, the bytes that lie at a position of the file. */
    void apply(byte[] bytes, int at, int length, long position) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            byte[] counter = ByteBuffer.allocate(BLOCK_BYTES)
                    .putLong(Long.BYTES, position / BLOCK_BYTES)
                    .array();
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
            cipher.update(new byte[(int) (position % BLOCK_BYTES)]);
            cipher.update(bytes, at, length, bytes, at);
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
