package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.encryption.Encryption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group of leaves that share a state, a limit on their size and a default compression.
 *
 * @param id never reused, and kept by RENAME
 * @param files their sizes add up to the limit; no file of these names is ever made
 * @param compression for new tables and partitions that state none; null leaves them the warehouse's default
 * @param encryption null unless its segments are encrypted; it never changes
 */
public record Tablespace(
        long id,
        ObjectName name,
        boolean readOnly,
        boolean offline,
        List<DataFile> files,
        @Nullable Compression compression,
        @Nullable Encryption encryption)
        implements CatalogObject {
    public static final long DEFAULT_ID = 0;
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** Holds whatever names no other, as a new warehouse has it. */
    public static final Tablespace USERS = new Tablespace(
            DEFAULT_ID, nameOf("USERS"), false, false, List.of(new DataFile("users01.dbf", 0, 0, UNLIMITED)), null);

    /**
     * An allowance of space.
     *
     * @param maxBytes how far AUTOEXTEND lets it grow, or 0 without that
     */
    public record DataFile(String name, long bytes, long nextBytes, long maxBytes) {
        public long limit() {
            return Math.max(bytes, maxBytes);
        }
    }

    public Tablespace {
        files = List.copyOf(files);
    }

    /** A tablespace that is not encrypted. */
    public Tablespace(
            long id,
            ObjectName name,
            boolean readOnly,
            boolean offline,
            List<DataFile> files,
            @Nullable Compression compression) {
        this(id, name, readOnly, offline, files, compression, null);
    }

    public static ObjectName nameOf(String name) {
        return new ObjectName("", name);
    }

    /** The id as tables and partitions hold it, which is null for the default tablespace. */
    public @Nullable Long reference() {
        return id == DEFAULT_ID ? null : id;
    }

    /** How many bytes its segments may take, counting one copy of each. */
    public long limit() {
        long limit = 0;
        for (DataFile file : files) {
            limit += Math.min(file.limit(), UNLIMITED - limit);
        }
        return limit;
    }

    /** The files with the sizes that AUTOEXTEND would have given them, each in turn, to hold this much. */
    public List<DataFile> filesHolding(long usedBytes) {
        long missing = usedBytes;
        for (DataFile file : files) {
            missing -= Math.min(missing, file.bytes());
        }
        List<DataFile> grown = new ArrayList<>();
        for (DataFile file : files) {
            long growth = Math.min(missing, file.limit() - file.bytes());
            missing -= growth;
            grown.add(new DataFile(file.name(), file.bytes() + growth, file.nextBytes(), file.maxBytes()));
        }
        return grown;
    }

    @Override
    public Namespace namespace() {
        return Namespace.TABLESPACE;
    }
}
