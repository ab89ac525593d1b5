package dev.granary.engine;

import dev.granary.arrow.BatchReader;
import dev.granary.engine.schedule.Scheduler;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** One DuckDB instance, which any number of threads may use at once. Every failure is a {@link GranaryException}. */
public final class Engine implements AutoCloseable {
    /** Each of these, new in DuckDB 1.5, is known to give wrong answers there. */
    private static final String FAULTY_OPTIMIZERS =
            "common_subplan,join_elimination,row_group_pruner,top_n_window_elimination,window_self_join";

    /** In a plan as JSON, where the quotes of any text from the query are escaped. */
    private static final Pattern SORTING_OPERATOR = Pattern.compile("\"name\": \"(ORDER_BY|WINDOW)\"");

    private final DuckDBConnection database;
    private final BufferAllocator allocator;
    private final JavaFunctions javaFunctions = new JavaFunctions(this);
    private final EngineSettings settings;
    private final AtomicInteger streamingWrites = new AtomicInteger();
    private final Semaphore serialWrites;
    private final Helpers helpers;
    private final Scheduler scheduler;
    private final GroupArrays groupArrays;
    private @Nullable Engine serial;
    private final DeletedRows deletedRows = new DeletedRows(this);

    /**
     * Starts an instance that can reach only the settings' folders.
     *
     * @param allocator accounts for the batches of results
     */
    public Engine(EngineSettings settings, BufferAllocator allocator) {
        this.allocator = allocator;
        this.settings = settings;
        serialWrites = new Semaphore(RowGroups.beyondLimit(settings));
        groupArrays = new GroupArrays(settings);
        helpers = new Helpers(this, settings.threads() - 1);
        scheduler = new Scheduler(settings.threads(), settings.memoryBytes(), helpers::allow);
        emptySpillFolder(settings.spillFolder());
        try {
            database = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", startupOptions(settings));
            lockDown(settings);
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }

    /** Runs a fragment that reads no table. */
    public BatchReader execute(Fragment fragment, Map<Integer, List<ArrowReader>> inputs, Cancellation cancellation) {
        return execute(
                fragment,
                inputs,
                read -> {
                    throw new IllegalArgumentException("Only a cell can read table " + read.tableId());
                },
                cancellation);
    }

    /**
     * Runs a fragment and streams its rows. Closing the reader early stops it.
     *
     * @param inputs by id, one or more readers with the same columns; read to their end in the map's order before
     *     this returns, but not closed
     * @param tables gives the query that fills a table's hole, from {@link ParquetSegments} or a {@link NativeTable}
     */
    public BatchReader execute(
            Fragment fragment,
            Map<Integer, List<ArrowReader>> inputs,
            Function<TableRead, String> tables,
            Cancellation cancellation) {
        fragment.javaCalls().forEach(javaFunctions::register);
        EngineSession session = session(cancellation);
        try {
            inputs.forEach((id, readers) ->
                    store(session, id, readers, fragment.parts().contains(new Fragment.Unordered(id))));
            if (fragment.parts().contains(new Fragment.AnyOrder())) {
                session.update("SET SESSION preserve_insertion_order = false");
            }
            for (Fragment.Part part : fragment.parts()) {
                if (part instanceof Fragment.Grouping grouping) {
                    groupArrays.allow(session, grouping);
                }
            }
            session.schedule(scheduler.turnsOf(fragment, cancellation));
            return start(
                    session,
                    fillHoles(
                            fragment,
                            fragment.parts().contains(new Fragment.Profile()) ? session.profile(tables) : tables));
        } catch (RuntimeException failure) {
            session.close();
            throw GranaryException.from(failure);
        }
    }

    private static void store(EngineSession session, int id, List<ArrowReader> readers, boolean inAnyOrder) {
        if (inAnyOrder) {
            session.update("SET SESSION preserve_insertion_order = false");
        }
        session.update("CREATE TEMP TABLE input_" + id + " AS "
                + readers.stream()
                        .map(reader ->
                                "SELECT * FROM " + session.register(reader).name())
                        .collect(Collectors.joining(" UNION ALL ")));
        if (inAnyOrder) {
            session.update("SET SESSION preserve_insertion_order = true");
        }
    }

    /**
     * DuckDB merges a sort in pieces of 122,880 rows for each thread, however wide they are. This pragma, which holds for
     * the one connection, makes that 2,048. It also slows scans, so it is only for a sort that did not fit.
     */
    private static BatchReader start(EngineSession session, String sql) {
        try {
            return session.stream(sql);
        } catch (GranaryException failure) {
            if (failure.code() == ErrorCode.OUT_OF_MEMORY && session.turns().askForRoom()) {
                return start(session, sql);
            } else if (failure.code() != ErrorCode.OUT_OF_MEMORY || !sorts(session, sql)) {
                throw failure;
            }
            session.update("PRAGMA verify_parallelism");
            return session.stream(sql);
        }
    }

    static boolean sorts(EngineSession session, String sql) {
        return session.list("EXPLAIN (FORMAT JSON) " + sql, plan -> plan.getString(2)).stream()
                .anyMatch(plan -> SORTING_OPERATOR.matcher(plan).find());
    }

    /** The CPU time that each consumer group's fragments have used. */
    public Map<String, Long> cpuNanosByGroup() {
        return scheduler.cpuNanos();
    }

    public long memoryBytes() {
        return settings.memoryBytes();
    }

    /** For the scans of one query. */
    public DeletedRows.Lookup deletedRows() {
        return deletedRows.lookup();
    }

    /** DuckDB refuses all work after a fatal error, until the process starts again. */
    public boolean isUsable() {
        try (EngineSession session = session(new Cancellation())) {
            session.update("SELECT 1");
            synchronized (this) {
                return serial == null || serial.isUsable();
            }
        } catch (GranaryException unusable) {
            return false;
        }
    }

    /**
     * Runs a write that holds only a row group at a time. A caller spins while one of DuckDB's threads has its work, which
     * wastes a core once other writes could use it. So those others go to an instance that has no threads of its own.
     */
    void streamingWrite(long rows, Cancellation cancellation, Consumer<EngineSession> write) {
        // One row group is no work to share either.
        boolean isSerial =
                (streamingWrites.getAndIncrement() > 0 || rows <= RowGroups.USUAL_ROWS) && serialWrites.tryAcquire();
        try (EngineSession session = (isSerial ? serial() : this).session(cancellation)) {
            write.accept(session);
        } finally {
            serialWrites.release(isSerial ? 1 : 0);
            streamingWrites.decrementAndGet();
        }
    }

    private synchronized Engine serial() {
        if (serial == null) {
            serial = new Engine(
                    new EngineSettings(
                            settings.memoryBytes(),
                            1,
                            settings.spillFolder().resolve("serial"),
                            settings.dataFolders(),
                            settings.encrypts()),
                    allocator);
        }
        return serial;
    }

    EngineSession session(Cancellation cancellation) {
        cancellation.throwIfCancelled();
        try {
            return new EngineSession(database.duplicate(), allocator, cancellation);
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }

    private static String fillHoles(Fragment fragment, Function<TableRead, String> tables) {
        StringBuilder sql = new StringBuilder();
        for (Fragment.Part part : fragment.parts()) {
            if (part instanceof Fragment.Text text) {
                sql.append(text.sql());
            } else if (part instanceof Fragment.Input input) {
                sql.append("(SELECT * FROM temp.input_").append(input.id()).append(')');
            } else if (part instanceof TableRead read) {
                sql.append('(').append(tables.apply(read)).append(')');
            }
        }
        return sql.toString();
    }

    private static Properties startupOptions(EngineSettings settings) {
        Properties options = new Properties();
        options.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        options.setProperty("memory_limit", settings.memoryBytes() + "B");
        options.setProperty("threads", Integer.toString(settings.threads()));
        options.setProperty(
                "temp_directory",
                settings.spillFolder().toAbsolutePath().normalize().toString());
        options.setProperty("autoinstall_known_extensions", "false");
        options.setProperty("autoload_known_extensions", "false");
        return options;
    }

    private void lockDown(EngineSettings settings) throws SQLException {
        String folders = settings.dataFolders().stream().map(Sql::path).collect(Collectors.joining(", "));
        try (Statement statement = database.createStatement()) {
            statement.execute("SET GLOBAL TimeZone = 'UTC'");
            // DuckDB would keep the bytes of deleted files, as it would their footers with parquet_metadata_cache.
            statement.execute("SET GLOBAL enable_external_file_cache = false");
            // Otherwise a helper stays with one query to the end of a scan.
            statement.execute("SET GLOBAL scheduler_process_partial = true");
            statement.execute("SET GLOBAL disabled_optimizers = '" + FAULTY_OPTIMIZERS + "'");
            if (settings.encrypts()) {
                EngineKeys.enable(statement);
            }
            statement.execute("SET allowed_directories = [" + folders + "]");
            statement.execute(
                    "SET allowed_configs = ['preserve_insertion_order', 'enable_profiling', 'perfect_ht_threshold']");
            statement.execute("SET enable_external_access = false");
            statement.execute("SET lock_configuration = true");
        }
    }

    private static void emptySpillFolder(Path folder) {
        try (DirectoryStream<Path> leftovers =
                Files.newDirectoryStream(Files.createDirectories(folder), "duckdb_temp_*")) {
            for (Path leftover : leftovers) {
                Files.delete(leftover);
            }
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.STORAGE_FAILURE, "Cannot prepare the folder " + folder, failure);
        }
    }

    /** The instance lives on until the last of its readers is closed. */
    @Override
    public synchronized void close() {
        scheduler.close();
        helpers.close();
        if (serial != null) {
            serial.close();
        }
        try {
            database.close();
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }
}
