package app

func (a *App) wireReplay() error {
	a.during(RoleProject, a.Models.KeepCurrent)
	return nil
}
