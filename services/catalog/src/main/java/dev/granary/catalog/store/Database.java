package dev.granary.catalog.store;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** One connection to one of the catalog's SQLite files, for one thread at a time. By default, a write is on disk when it returns. */
final class Database implements AutoCloseable {
    private static final int CATALOG_FORMAT = 2;

    /** Twice what the log holds between checkpoints. Otherwise it would stay as large as the largest transaction. */
    private static final int MAX_IDLE_LOG_BYTES = 8 << 20;

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Path file;
    private final Connection connection;

    Database(Path file) {
        this(file, "migration", CATALOG_FORMAT, SQLiteConfig.SynchronousMode.FULL);
    }

    /**
     * Opens or creates the file.
     *
     * @param migrations the folder of resources that makes its tables
     * @param latest the {@code user_version} that the last of them sets
     */
    Database(Path file, String migrations, int latest, SQLiteConfig.SynchronousMode synchronous) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(synchronous);
        config.setJournalSizeLimit(MAX_IDLE_LOG_BYTES);
        // On macOS a plain fsync leaves the data in the drive's cache.
        config.enableFullSync(true);
        config.enforceForeignKeys(true);
        config.setGetGeneratedKeys(false);
        SQLiteDataSource source = new SQLiteDataSource(config);
        // As a URI, so that a question mark in the path is not taken for the start of options.
        source.setUrl("jdbc:sqlite:" + file.toUri());
        try {
            connection = source.getConnection();
        } catch (SQLException failure) {
            throw failed(failure);
        }
        try {
            migrate(source, migrations, latest);
        } catch (GranaryException failure) {
            close();
            throw failure;
        }
    }

    private void migrate(SQLiteDataSource source, String migrations, int latest) {
        int format = query("PRAGMA user_version", row -> row.getInt(1)).get(0);
        if (format > latest) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "A newer Granary wrote %s in format %d, and this one reads up to format %d; upgrade it"
                            .formatted(file, format, latest));
        }
        // Flyway is slow to load, so an ordinary start does without it.
        if (format < latest) {
            try {
                Flyway.configure(Database.class.getClassLoader())
                        .dataSource(source)
                        .locations("classpath:dev/granary/catalog/store/" + migrations)
                        .failOnMissingLocations(true)
                        .load()
                        .migrate();
            } catch (FlywayException failure) {
                throw new GranaryException(
                        ErrorCode.STORAGE_FAILURE, "Cannot bring " + file + " to catalog format " + latest, failure);
            }
        }
    }

    <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            List<T> values = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    values.add(reader.read(rows));
                }
            }
            return values;
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }

    void update(String sql, Object... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            statement.executeUpdate();
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }

    void inTransaction(Runnable updates) {
        update("BEGIN IMMEDIATE");
        try {
            updates.run();
            update("COMMIT");
        } catch (RuntimeException | Error failure) {
            try {
                update("ROLLBACK");
            } catch (GranaryException alreadyRolledBack) {
                failure.addSuppressed(alreadyRolledBack);
            }
            throw failure;
        }
    }

    GranaryException damaged(String how) {
        return new GranaryException(ErrorCode.STORAGE_FAILURE, "The catalog file " + file + " is damaged: " + how);
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }

    private GranaryException failed(SQLException failure) {
        SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(failure.getErrorCode());
        String message = switch (code) {
            case SQLITE_FULL -> "The disk that holds the catalog file %s is full";
            case SQLITE_CORRUPT, SQLITE_NOTADB -> "The catalog file %s is damaged";
            default -> "The catalog file %s cannot be read or written (" + code.name() + ")";
        };
        return new GranaryException(ErrorCode.STORAGE_FAILURE, message.formatted(file), failure);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }
}
