package dev.granary.coordinator.external;

import dev.granary.model.catalog.Directory;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The part of a coordinator's disk that directories may name. */
public final class AllowedFolders {
    private final @Nullable Path root;
    private final Path data;

    /** @param root null to allow none */
    public AllowedFolders(@Nullable Path root, Path data) {
        this.root = root == null ? null : root.toAbsolutePath().normalize();
        this.data = data;
    }

    /**
     * The real path of a directory's folder, which need not exist. Links can change, and coordinators can differ, so this
     * is asked at every use.
     */
    Path resolve(Directory directory) {
        if (root == null) {
            throw new GranaryException(
                    ErrorCode.INVALID_PATH,
                    "This server has no folder for directories; start it with --files, or upload files to the directory "
                            + Directory.STAGING);
        }
        try {
            Path realRoot = real(root);
            Path realData = real(data.toAbsolutePath());
            Path folder = real(root.resolve(directory.path()).normalize());

            if (!folder.startsWith(realRoot)) {
                throw refused(directory, "is not under " + root + ", the server's folder for files");
            } else if (folder.startsWith(realData) && !isInData(realRoot, realData)) {
                throw refused(directory, "is in the warehouse's own data folder");
            }
            return folder;
        } catch (IOException | InvalidPathException unusable) {
            throw refused(directory, "is not one that the server can follow");
        }
    }

    /** Whoever may write to a directory must not be able to install code. */
    public Path requireOutOfReach(Path functions) {
        try {
            Path real = real(functions.toAbsolutePath());
            Path realData = real(data.toAbsolutePath());
            if (root != null
                    && real.startsWith(real(root))
                    && (!real.startsWith(realData) || isInData(real(root), realData))) {
                throw new GranaryException(
                        ErrorCode.INVALID_CONFIGURATION,
                        "The folder of functions, " + functions + ", must not lie under that of files");
            }
            return functions;
        } catch (IOException unusable) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION, "Cannot follow the path " + functions, unusable);
        }
    }

    private static boolean isInData(Path realRoot, Path realData) {
        return realRoot.startsWith(realData) && !realRoot.equals(realData);
    }

    /** Follows the links in as much of the path as exists. */
    private static Path real(Path path) throws IOException {
        Path parent = path.getParent();
        return parent == null || Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                ? path.toRealPath()
                : real(parent).resolve(path.getFileName());
    }

    private static GranaryException refused(Directory directory, String reason) {
        return new GranaryException(
                ErrorCode.INVALID_PATH,
                "The path of directory " + directory.name().name() + " " + reason);
    }
}
