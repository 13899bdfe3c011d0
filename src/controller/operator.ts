import { userInfo } from 'node:os';

/** Who started this process: the user behind `sudo`, if there is one. */
export function operatorName(): string {
  try {
    return process.env.SUDO_USER || userInfo().username;
  } catch {
    // In a container, the user may have no account.
    return `uid ${process.getuid?.()}`;
  }
}

/** The address from which that user has logged in by SSH. */
export function operatorAddress(): string | undefined {
  return (process.env.SSH_CONNECTION || process.env.SSH_CLIENT)?.split(' ')[0];
}
