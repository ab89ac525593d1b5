package dev.granary.coordinator.external;

import dev.granary.coordinator.load.WritePath;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.sql.external.FileNames;
import dev.granary.sql.parse.SqlText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Files that clients upload, apart for each user. Each is kept as a table, so every coordinator sees it, and the cells copy, check, repair
 * and collect it. Each call commits by itself, apart from any transaction of its caller.
 */
public final class StagingArea {

    private static final int READ_ATTEMPTS = 3;

    private final Sessions sessions;
    private final Statements statements;
    private final WritePath writePath;
    private final long maxFileBytes;

    public StagingArea(Sessions sessions, Statements statements, WritePath writePath, long maxFileBytes) {
        this.sessions = sessions;
        this.statements = statements;
        this.writePath = writePath;
        this.maxFileBytes = maxFileBytes;
    }

    /** In the order of their names. */
    public List<StagedFile> list(String user) {
        try (Sessions.Lease lease = sessions.trusted(user)) {
            return snapshotOf(lease)
                    .objects(CatalogObject.Namespace.STAGED_FILE, StagedFile.class)
                    .filter(file -> file.name()
                            .equals(StagedFile.nameOf(user, file.name().name())))
                    .sorted(Comparator.comparing(file -> file.name().name()))
                    .toList();
        }
    }

    Optional<StagedFile> find(String user, String name) {
        try (Sessions.Lease lease = sessions.trusted(user)) {
            return find(lease, name);
        }
    }

    public void requireWithinLimit(long bytes) {
        if (bytes > maxFileBytes) {
            throw new GranaryException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "A staged file may have at most " + maxFileBytes
                            + " bytes (the setting granary.staging.max-file-size)");
        }
    }

    /** The file appears whole or not at all. Without {@code replace}, one that exists is an error. */
    public StagedFile put(String user, String name, InputStream content, boolean replace, Cancellation cancellation) {
        FileNames.requireExact(name);
        TableDefinition table = newTable();
        try (Sessions.Lease lease = sessions.trusted(user);
                Pieces pieces = new Pieces(
                        content, this::requireWithinLimit, writePath.staging().allocator())) {
            if (!replace && find(lease, name).isPresent()) {
                throw Folder.exists(Directory.STAGING, name);
            }
            Transaction transaction = lease.session().transaction();
            Writes rows = writePath
                    .insert(table, transaction.state().placement(), pieces, cancellation)
                    .writes();
            StagedFile file = new StagedFile(
                    StagedFile.nameOf(user, name),
                    pieces.size(),
                    pieces.sha256(),
                    System.currentTimeMillis(),
                    table.id());
            List<Change> changes = new ArrayList<>(List.of(new Change.CreateTable(table)));
            changes.addAll(rows.changes());
            if (replace) {
                find(lease, name).ifPresent(old -> changes.addAll(removal(old)));
            }
            changes.add(new ObjectChange.PutObject(file, false));
            commit(transaction, new Writes(List.of(), changes, rows.locations()), name, replace);
            return file;
        }
    }

    public void delete(String user, String name) {
        try (Sessions.Lease lease = sessions.trusted(user)) {
            StagedFile file = find(lease, name).orElseThrow(() -> Folder.notFound(Directory.STAGING, name));
            commit(lease.session().transaction(), new Writes(List.of(), removal(file), Map.of()), name, true);
        }
    }

    /** Fetches one version of a file, whole, into a temporary copy that lasts until it is closed. */
    public FileChannel get(String user, String name, Cancellation cancellation) {
        for (int attempt = 1; ; attempt++) {
            try (Sessions.Lease lease = sessions.trusted(user)) {
                StagedFile file = find(lease, name).orElseThrow(() -> Folder.notFound(Directory.STAGING, name));
                return fetch(file, lease.session(), cancellation);
            } catch (GranaryException failure) {
                if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
                    throw failure;
                } else if (attempt == READ_ATTEMPTS) {
                    throw changedMeanwhile(name, failure);
                }
            } catch (IOException failure) {
                throw TempFolder.failure(failure);
            }
        }
    }

    private FileChannel fetch(StagedFile file, Session session, Cancellation cancellation) throws IOException {
        String sql = "SELECT n, piece FROM \"%s\".\"%s\"".formatted(StagedFile.SCHEMA, tableName(file.tableId()));
        Path copy = writePath.staging().tempFolder().newFile();
        try (FileChannel target = FileChannel.open(copy, StandardOpenOption.WRITE);
                StatementResult result = statements.run(
                        session, new Statements.Request(SqlText.of(sql), List.of(), false, cancellation))) {
            if (Pieces.assemble(result.rows().orElseThrow(), target) != file.bytes() || target.size() != file.bytes()) {
                throw new GranaryException(
                        ErrorCode.INVALID_FILE,
                        "The table that holds the staged file " + file.name().name()
                                + " was changed; upload the file again");
            }
            return FileChannel.open(copy);
        } finally {
            Files.delete(copy);
        }
    }

    private static void commit(Transaction transaction, Writes writes, String name, boolean replace) {
        try {
            transaction.add(writes);
            transaction.commit();
        } catch (GranaryException refused) {
            if (refused.code() == ErrorCode.NAME_IN_USE || refused.code() == ErrorCode.CONCURRENT_CHANGE) {
                throw replace ? changedMeanwhile(name, refused) : Folder.exists(Directory.STAGING, name);
            }
            throw refused;
        }
    }

    private static GranaryException changedMeanwhile(String name, GranaryException cause) {
        return new GranaryException(
                ErrorCode.CONCURRENT_CHANGE,
                "Another request changed the staged file " + name + " meanwhile; try again",
                cause);
    }

    /** Dropping the table fails if another version has taken this one's place. */
    private static List<Change> removal(StagedFile file) {
        return List.of(
                new Change.DropTable(file.tableId()),
                new ObjectChange.DropObject(CatalogObject.Namespace.STAGED_FILE, file.name()));
    }

    private static Optional<StagedFile> find(Sessions.Lease lease, String name) {
        return snapshotOf(lease)
                .object(
                        CatalogObject.Namespace.STAGED_FILE,
                        StagedFile.nameOf(lease.session().user(), FileNames.requirePlain(name)),
                        StagedFile.class);
    }

    private static Snapshot snapshotOf(Sessions.Lease lease) {
        return lease.session().transaction().state().snapshot();
    }

    private static TableDefinition newTable() {
        long id = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
        return new TableDefinition(
                id,
                1,
                new ObjectName(StagedFile.SCHEMA, tableName(id)),
                Pieces.COLUMNS,
                Partitioning.NONE,
                Compression.BASIC,
                FlashCachePolicy.NONE);
    }

    private static String tableName(long id) {
        return "FILE_" + id;
    }
}
