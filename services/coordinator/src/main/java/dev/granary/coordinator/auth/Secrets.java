package dev.granary.coordinator.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/** Values that nobody can guess. */
public final class Secrets {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Secrets() {}

    /** 128 bits in hexadecimal, which is safe in a URL, a header and a shell. */
    public static String randomText() {
        return HexFormat.of().formatHex(randomBytes(16));
    }

    /** A user's name as a token holds it. */
    static String encodeName(String user) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(user.getBytes(UTF_8));
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
