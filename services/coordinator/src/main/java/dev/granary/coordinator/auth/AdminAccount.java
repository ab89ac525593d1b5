package dev.granary.coordinator.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.AccountChange;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.Precondition;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Sets up the first user when a coordinator starts. */
public final class AdminAccount {
    private static final String NAME = BuiltIn.ADMIN;
    public static final String PASSWORD_FILE = "admin-password";

    private static final Logger LOG = Logger.getLogger(AdminAccount.class);

    private final Catalog catalog;
    private final Passwords passwords;
    private final Path file;

    public AdminAccount(Catalog catalog, Passwords passwords, Path dataFolder) {
        this.catalog = catalog;
        this.passwords = passwords;
        this.file = dataFolder.toAbsolutePath().resolve(PASSWORD_FILE);
    }

    /**
     * Makes the given password the administrator's, or generates one if there is neither a password nor an
     * administrator. It can be called again after any failure.
     */
    public void establish(@Nullable String given) {
        try {
            User admin = catalog.evenIfClosed().snapshot().users().get(NAME);
            if (admin != null && catalog.standing().toWrite() != null) {
                if (given != null && !passwords.matches(given, admin.passwordHash())) {
                    LOG.warn("GRANARY_PASSWORD is not the password of admin here: a standby has its primary's users");
                }
            } else if (admin == null) {
                put(given != null ? given : generated(), List.of(new Precondition.UserIsAbsent(NAME)));
            } else if (given != null && !passwords.matches(given, admin.passwordHash())) {
                put(given, List.of());
                Files.deleteIfExists(file);
            } else if (given == null && Files.exists(file) && !passwords.matches(read(), admin.passwordHash())) {
                // A check that passes also spares the first request the slow hash.
                LOG.warnf("%s does not hold the password of admin; start with GRANARY_PASSWORD to set one", file);
            }
        } catch (IOException e) {
            throw new GranaryException(ErrorCode.STORAGE_FAILURE, "Cannot keep the password in " + file, e);
        }
    }

    /** For whoever runs the server, when the owner of a protected schema has lost the password. */
    public boolean unprotect(String schema) {
        boolean needed = Rights.isProtected(catalog.evenIfClosed().snapshot(), schema)
                && catalog.standing().toWrite() == null;
        if (needed) {
            commit(new AccountChange.AlterAccount(schema, null, false, null), List.of());
        }
        return needed;
    }

    private void put(String password, List<Precondition> preconditions) {
        commit(new Change.PutUser(new User(NAME, passwords.hash(password))), preconditions);
    }

    private void commit(Change change, List<Precondition> preconditions) {
        catalog.commit(new Commit(UUID.randomUUID().toString(), "", preconditions, List.of(change), Map.of()));
    }

    /** The file is durable before the user exists, so no crash leaves a password that nobody knows. */
    private String generated() throws IOException {
        if (!Files.exists(file) || read().isEmpty()) {
            Path folder = Files.createDirectories(file.getParent());
            Path draft = Files.createTempFile(
                    folder,
                    PASSWORD_FILE,
                    ".tmp",
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(draft, Secrets.randomText() + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(folder);
        }
        return read();
    }

    private String read() throws IOException {
        return Files.readString(file, UTF_8).strip();
    }
}
