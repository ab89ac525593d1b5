package dev.granary.coordinator.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Hashes passwords slowly, and remembers which ones matched so that only the first request pays. */
public final class Passwords {
    public static final int ROUNDS = 600_000;

    private static final Pattern STORED = Pattern.compile("\\$pbkdf2-sha256\\$i=([0-9]+)\\$([^$]+)\\$([^$]+)");
    private static final int SALT_BYTES = 16;
    private static final int HASH_BYTES = 32;
    private static final int MAX_WAITING = 64;
    private static final int THREADS = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

    private final int rounds;
    private final HashFunction keyed = Hashing.hmacSha256(Secrets.randomBytes(HASH_BYTES));
    private final Cache<HashCode, Boolean> matched =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();
    /** Wrong guesses may take half of the processors, and a bounded number of threads. */
    private final Semaphore hashing = new Semaphore(THREADS, true);

    /** By address, so that one which sends many passwords keeps only its own waiting. */
    private final LoadingCache<String, Semaphore> queues =
            Caffeine.newBuilder().weakValues().build(address -> new Semaphore(THREADS, true));

    public Passwords(int rounds) {
        this.rounds = rounds;
    }

    public String hash(String password) {
        byte[] salt = Secrets.randomBytes(SALT_BYTES);
        String stored = format(salt, derive(password, salt, rounds));
        matched.put(cacheKey(password, stored), true);
        return stored;
    }

    /** A key that takes as long to make as a hash does. */
    byte[] stretch(String secret, String salt) {
        return derive(secret, salt.getBytes(StandardCharsets.UTF_8), rounds);
    }

    /** A hash that no password matches, and that takes as long to check as a real one. */
    String unmatchable() {
        return format(Secrets.randomBytes(SALT_BYTES), Secrets.randomBytes(HASH_BYTES));
    }

    boolean matchedBefore(String password, String stored) {
        return matched.getIfPresent(cacheKey(password, stored)) != null;
    }

    boolean matches(String password, String stored) {
        return matches(password, stored, "");
    }

    boolean matches(String password, String stored, String address) {
        HashCode key = cacheKey(password, stored);
        if (matched.getIfPresent(key) != null) {
            return true;
        }
        Semaphore queue = queues.get(address);
        if (Math.max(queue.getQueueLength(), hashing.getQueueLength()) >= MAX_WAITING) {
            throw GranaryException.tryLater(
                    ErrorCode.UNAVAILABLE, "Too many passwords are being checked", Duration.ofSeconds(5));
        }
        queue.acquireUninterruptibly();
        hashing.acquireUninterruptibly();
        try {
            if (matched.getIfPresent(key) == null && !verify(password, stored)) {
                return false;
            }
            matched.put(key, true);
            return true;
        } finally {
            hashing.release();
            queue.release();
        }
    }

    private HashCode cacheKey(String password, String stored) {
        return keyed.hashUnencodedChars(stored + ":" + password);
    }

    private String format(byte[] salt, byte[] hash) {
        Base64.Encoder base64 = Base64.getEncoder().withoutPadding();
        return "$pbkdf2-sha256$i=" + rounds + "$" + base64.encodeToString(salt) + "$" + base64.encodeToString(hash);
    }

    private static boolean verify(String password, String stored) {
        Matcher parts = STORED.matcher(stored);
        if (!parts.matches()) {
            throw new IllegalStateException("A stored password hash has an unknown form");
        }
        Base64.Decoder base64 = Base64.getDecoder();
        byte[] derived = derive(password, base64.decode(parts.group(2)), Integer.parseInt(parts.group(1)));
        return MessageDigest.isEqual(derived, base64.decode(parts.group(3)));
    }

    private static byte[] derive(String password, byte[] salt, int rounds) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, rounds, HASH_BYTES * Byte.SIZE))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The JDK lacks PBKDF2", e);
        }
    }
}
