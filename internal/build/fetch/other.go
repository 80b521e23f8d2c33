package fetch

import "context"

// Ask is what another program does to get an answer from a server. It calls arrived whenever some of that has come.
type Ask func(ctx context.Context, arrived func()) ([]byte, error)

// Latest returns an answer that may change, such as a Git repository's refs. Offline, it returns the last one.
func (c *Client) Latest(ctx context.Context, address string, ask Ask) ([]byte, error) {
	return c.keep(ctx, address, "latest", textFile, c.Offline, ask)
}

// Lasting returns an archive that never changes, such as that of a commit. It asks only if the cache lacks it.
func (c *Client) Lasting(ctx context.Context, address, name string, ask Ask) ([]byte, error) {
	return c.keep(ctx, address, name, archiveFile, true, ask)
}

func (c *Client) keep(
	ctx context.Context, address, name, ending string, trustsCache bool, ask Ask,
) (answer []byte, err error) {
	if _, err := c.cacheFolder(); err != nil {
		return nil, err
	}
	known := c.namesOf(address)
	if trustsCache {
		if answer = c.load(known.get(name), ending); answer != nil {
			return answer, nil
		}
	}
	if c.Offline {
		return nil, errNotCached
	}
	err = c.ask(ctx, address, func(ctx context.Context, arrived func()) error {
		answer, err = ask(ctx, arrived)
		return err
	})
	if err != nil {
		return nil, Failure{err}
	}
	sum, err := c.store(answer, ending)
	if err == nil {
		err = known.set(name, sum)
	}
	return answer, err
}
