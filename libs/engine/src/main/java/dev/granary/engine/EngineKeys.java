package dev.granary.engine;

import java.security.SecureRandom;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Objects;

/**
 * How the engine's SQL is given keys. Its AES-GCM is that of Mbed TLS, but its random numbers have only 64 bits each, for
 * which reason it wants {@code force_mbedtls_unsafe}. So Granary makes every key that it can, and keeps the number of
 * nonces under each small. Only the key of spill files is the engine's own.
 */
final class EngineKeys {
    private static final String OF_FILE = "footer_key_value";
    private static final String OF_DATABASE = "ENCRYPTION_KEY";
    private static final SecureRandom RANDOM = new SecureRandom();

    private EngineKeys() {}

    static void enable(Statement statement) throws SQLException {
        statement.execute("SET GLOBAL force_mbedtls_unsafe = true");
        statement.execute("SET GLOBAL temp_file_encryption = true");
    }

    /** The value of a Parquet reader's or writer's {@code encryption_config}. */
    static String ofFile(byte[] key) {
        return "{" + OF_FILE + ": '" + HexFormat.of().withPrefix("\\x").formatHex(key) + "'}";
    }

    /** The option of ATTACH for a file that nothing needs once the process has ended. */
    static String ofNewDatabase() {
        return OF_DATABASE + " '" + HexFormat.of().formatHex(random()) + "'";
    }

    static byte[] random() {
        byte[] key = new byte[32];
        RANDOM.nextBytes(key);
        return key;
    }

    static boolean areIn(String sql) {
        return sql.contains(OF_FILE) || sql.contains(OF_DATABASE);
    }

    /** The failure without the SQL that its message may quote. */
    static Exception withheldFrom(Exception failure) {
        String message = Objects.toString(failure.getMessage(), "");
        int quotation = message.indexOf("\nLINE ");
        return quotation < 0 ? failure : new SQLException(message.substring(0, quotation));
    }
}
